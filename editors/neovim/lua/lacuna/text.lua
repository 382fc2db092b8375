--- Converts between Neovim's positions and the server's, and makes the server's edits.

local client = require("lacuna.client")
local notify = require("lacuna.notify")

local M = {}

---@param buf integer
---@return "utf-8"|"utf-16"|"utf-32"
local function encoding(buf)
  local attached = client.get(buf)
  return attached and attached.offset_encoding or "utf-8"
end

---@param buf integer
---@param row integer From 0.
---@return string
function M.line(buf, row)
  return vim.api.nvim_buf_get_lines(buf, row, row + 1, false)[1] or ""
end

---@param buf integer
---@param row integer From 0.
---@param col integer In bytes, from 0.
---@return lsp.Position
function M.position(buf, row, col)
  local line = M.line(buf, row)
  return { line = row, character = vim.str_utfindex(line, encoding(buf), math.min(col, #line), false) }
end

---@param buf integer
---@param position lsp.Position
---@return integer row, integer col
function M.point(buf, position)
  return position.line, vim.str_byteindex(M.line(buf, position.line), encoding(buf), position.character, false)
end

--- The cursor of the current window, from 0.
---@return integer row, integer col
function M.cursor()
  local cursor = vim.api.nvim_win_get_cursor(0)
  return cursor[1] - 1, cursor[2]
end

---@param buf integer
---@param edit lacuna.Edit
---@return boolean
local function still_there(buf, edit)
  local row, col = M.point(buf, edit.range.start)
  local end_row, end_col = M.point(buf, edit.range["end"])
  local ok, lines = pcall(vim.api.nvim_buf_get_text, buf, row, col, end_row, end_col, {})
  return ok and table.concat(lines, "\n") == edit.oldText:gsub("\r\n?", "\n")
end

--- Makes all the edits as one undo step, or none if a blank is no longer where it was.
---@param buf integer
---@param edits lacuna.Edit[]
---@return boolean applied
function M.apply(buf, edits)
  if not (vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].modifiable) then
    notify("the buffer cannot be changed", vim.log.levels.ERROR)
    return false
  end
  for _, edit in ipairs(edits) do
    if not still_there(buf, edit) then
      notify("the text changed, so nothing was filled", vim.log.levels.WARN)
      return false
    end
  end
  -- Setting 'undolevels' ends the undo step of whatever was typed before.
  vim.bo[buf].undolevels = vim.bo[buf].undolevels
  vim.lsp.util.apply_text_edits(vim.deepcopy(edits), buf, encoding(buf))
  return true
end

return M
