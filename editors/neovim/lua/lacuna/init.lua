--- Lacuna for Neovim: finds the blanks in a buffer and fills them. See `:help lacuna`.

local M = {}

---@param buf integer
local function attach_if_prose(buf)
  local client, filetypes = require("lacuna.client"), require("lacuna.config").options.filetypes or {}
  local prose = vim.bo[buf].buftype == "" and vim.list_contains(filetypes, vim.bo[buf].filetype)
  if prose and not client.get(buf) and not client.attach(buf) then
    require("lacuna.install").offer(M.attach_all)
  end
end

--- Attaches the server to every loaded buffer of the configured file types.
function M.attach_all()
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(buf) then
      attach_if_prose(buf)
    end
  end
end

local function define_highlights()
  vim.api.nvim_set_hl(0, "LacunaBlank", { link = "LspReferenceText", default = true })
  vim.api.nvim_set_hl(0, "LacunaPreview", { link = "LspInlayHint", default = true })
end

---@param options? lacuna.Options
function M.setup(options)
  if vim.fn.has("nvim-0.11") == 0 then
    return require("lacuna.notify")("Neovim 0.11 or later is needed", vim.log.levels.ERROR)
  end
  require("lacuna.config").set(options)
  require("lacuna.commands").create(M.attach_all)
  define_highlights()

  local group = vim.api.nvim_create_augroup("lacuna", {})
  vim.api.nvim_create_autocmd("ColorScheme", { group = group, callback = define_highlights })
  vim.api.nvim_create_autocmd({ "FileType", "BufEnter" }, {
    group = group,
    callback = function(event)
      -- A nameless buffer gives up its place to another, and takes it back when it is entered.
      if event.event == "FileType" or vim.api.nvim_buf_get_name(event.buf) == "" then
        attach_if_prose(event.buf)
      end
    end,
  })
  vim.api.nvim_create_autocmd({ "LspAttach", "LspDetach" }, {
    group = group,
    callback = function(event)
      local client = vim.lsp.get_client_by_id(event.data.client_id)
      if client and client.name == "lacuna" then
        require("lacuna.buffer")[event.event == "LspAttach" and "attach" or "detach"](event.buf)
      end
    end,
  })
  vim.api.nvim_create_autocmd({ "BufLeave", "WinLeave" }, { group = group, callback = require("lacuna.put").remember })
  vim.api.nvim_create_autocmd({ "TextChanged", "TextChangedI", "BufModifiedSet", "BufWritePost", "BufUnload" }, {
    group = group,
    callback = require("lacuna.unsaved").send_soon,
  })
  M.attach_all()
end

--- For a status line: the blanks left in the current buffer, and the model.
---@return string
function M.status()
  local count, status = vim.b.lacuna_blanks or 0, require("lacuna.client").status
  if count == 0 then
    return ""
  end
  local model = status.state == "ready" and ("%s on %s"):format(status.model, status.device) or "model " .. status.state
  return ("%d blank%s, %s"):format(count, count == 1 and "" or "s", model)
end

return M
