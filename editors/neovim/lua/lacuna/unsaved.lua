--- Tells the server the unsaved text of notes that it does not have as documents, such as YAML.

local notes = require("lacuna.notes")

local M = {}

local PAUSE_MS = 300
--- What lacuna.toml or a folder may bring in. A file of any other name counts once it is chosen.
local ENDINGS = vim.split("yaml yml toml json txt md markdown mdx rst adoc asciidoc tex html htm org typ", " ")

--- Neovim's annotations know only the standard methods.
---@type any
local NOTES = "lacuna/notes"

--- The 'changedtick' of each file that a server has, by its URI.
---@type { client: integer?, ticks: table<string, integer> }
local sent = { ticks = {} }
local timer = assert(vim.uv.new_timer())

--- The buffers with changes that may be notes.
---@return integer[]
function M.buffers()
  local chosen = notes.chosen()
  return vim.tbl_filter(function(buf)
    if not (vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].modified and vim.bo[buf].buftype == "") then
      return false
    end
    local path = vim.api.nvim_buf_get_name(buf)
    local by_name = vim.list_contains(ENDINGS, vim.fn.fnamemodify(path, ":e"):lower())
    return (by_name and vim.fs.basename(path) ~= "lacuna.toml") or vim.list_contains(chosen, path)
  end, vim.api.nvim_list_bufs())
end

--- Sends what has changed since the last time.
---@param client vim.lsp.Client
function M.send(client)
  local before = sent.client == client.id and sent.ticks or {}
  sent = { client = client.id, ticks = {} }
  for _, buf in ipairs(M.buffers()) do
    local uri = vim.uri_from_bufnr(buf)
    if not client.attached_buffers[buf] then
      sent.ticks[uri] = vim.b[buf].changedtick
      if before[uri] ~= sent.ticks[uri] then
        local lines = vim.api.nvim_buf_get_lines(buf, 0, -1, false)
        client:notify(NOTES, { uri = uri, text = table.concat(lines, "\n") .. "\n" })
      end
    end
  end
  for uri in pairs(before) do
    if not sent.ticks[uri] then
      client:notify(NOTES, { uri = uri, text = vim.NIL })
    end
  end
end

function M.send_soon()
  timer:start(PAUSE_MS, 0, vim.schedule_wrap(function()
    local client = require("lacuna.client").get()
    if client then
      M.send(client)
    end
  end))
end

return M
