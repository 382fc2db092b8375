--- Where values come from: the quickfix list of a buffer's blanks and fresh fills, and the way to a source.

local client = require("lacuna.client")
local marks = require("lacuna.marks")
local notify = require("lacuna.notify")
local put = require("lacuna.put")
local text = require("lacuna.text")

---@class lacuna.Reviewed
---@field range lsp.Range
---@field text string
---@field state "filled"|"ready"|"offered"|"left"
---@field value? string
---@field origin? string
---@field source? string
---@field reason? string

local M = {}

--- A review runs the model on every blank, so it waits for a pause in the typing.
local PAUSE_MS = 400

--- Neovim's annotations know only the standard methods.
---@type any
local REVIEW = "lacuna/review"

---@type { buf: integer?, list: integer? }
local shown = {}
local timer = assert(vim.uv.new_timer())

--- Some versions of Neovim keep JSON's null.
---@param value any
---@return string?
local function given(value)
  return value ~= vim.NIL and value or nil
end

---@param buf integer
---@param items lacuna.Reviewed[]
---@return vim.quickfix.entry[]
local function entries(buf, items)
  return vim.tbl_map(function(item)
    local row, col = text.point(buf, item.range.start)
    local value, source, reason = given(item.value), given(item.source) or given(item.origin), given(item.reason)
    local parts = {
      ("%s: %s"):format(item.state, item.text == "" and "the blank" or item.text),
      value and " → " .. value or "",
      source and (" (%s)"):format(source) or "",
      reason and ": " .. reason or "",
    }
    return { bufnr = buf, lnum = row + 1, col = col + 1, text = table.concat(parts) }
  end, items)
end

--- Whether the latest list is on screen.
---@return boolean
local function is_open()
  local current = vim.fn.getqflist({ id = 0, winid = 0 })
  return current.id == shown.list and current.winid ~= 0
end

--- Lists the blanks of the current buffer, or from the list or the notes those of the last template.
function M.open()
  local buf = vim.api.nvim_get_current_buf()
  local is_notes = vim.list_contains(require("lacuna.notes").chosen(), vim.api.nvim_buf_get_name(buf))
  local template = (vim.bo.buftype ~= "" or is_notes) and put.template_besides(buf)
  buf = template and template.buf or buf
  client.ask(buf, REVIEW, {}, function(review)
    local action = vim.fn.getqflist({ id = 0 }).id == shown.list and "r" or " "
    vim.fn.setqflist({}, action, { title = "Lacuna: blanks", items = entries(buf, review.items) })
    shown = { buf = buf, list = vim.fn.getqflist({ id = 0 }).id }
    if #review.items == 0 then
      return notify("no blanks")
    end
    vim.cmd("botright copen")
  end)
end

--- Keeps the list in step with its buffer while it is open.
---@param buf integer
function M.refresh(buf)
  if buf ~= shown.buf then
    return
  end
  timer:start(PAUSE_MS, 0, vim.schedule_wrap(function()
    local attached = vim.api.nvim_buf_is_loaded(buf) and client.get(buf)
    -- A review that found no model would ask again to download it.
    if not (attached and is_open() and client.status.state == "ready") then
      return
    end
    local tick = vim.b[buf].changedtick
    attached:request(REVIEW, { textDocument = { uri = vim.uri_from_bufnr(buf) } }, function(_, review)
      if review and buf == shown.buf and is_open() and client.get(buf) and vim.b[buf].changedtick == tick then
        local index = vim.fn.getqflist({ idx = 0 }).idx
        vim.fn.setqflist({}, "r", { id = shown.list, items = entries(buf, review.items), idx = index })
      end
    end, buf)
  end))
end

--- Goes to the line that the blank or the fresh fill under the cursor has its value from.
function M.source()
  local buf = vim.api.nvim_get_current_buf()
  local attached = client.require(buf)
  if not attached then
    return
  end
  client.ask(buf, "textDocument/definition", { position = marks.cursor().start }, function(locations)
    if not locations then
      return notify("nothing under the cursor has a source", vim.log.levels.WARN)
    elseif #locations > 1 then
      local items = vim.lsp.util.locations_to_items(locations, attached.offset_encoding)
      vim.fn.setloclist(0, {}, " ", { title = "Lacuna: sources", items = items })
      return vim.cmd.lopen()
    end
    vim.lsp.util.show_document(locations[1], attached.offset_encoding, { reuse_win = true, focus = true })
  end)
end

return M
