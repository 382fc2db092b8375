--- Puts words that are selected in the notes in the current blank of the template last worked on.

local client = require("lacuna.client")
local fill = require("lacuna.fill")
local marks = require("lacuna.marks")
local notes = require("lacuna.notes")
local notify = require("lacuna.notify")
local text = require("lacuna.text")

local M = {}

--- The latest first. Notes may have blanks too, so the one before counts as well.
---@type { buf: integer, cursor: integer[] }[]
local templates = {}

--- The latest template but for this buffer.
---@param buf integer
---@return { buf: integer, cursor: integer[] }?
function M.template_besides(buf)
  return vim.iter(templates):find(function(it)
    return it.buf ~= buf and vim.api.nvim_buf_is_loaded(it.buf)
  end)
end

--- Takes note of the current buffer as the user leaves it.
function M.remember()
  local buf = vim.api.nvim_get_current_buf()
  local is_template = (vim.b.lacuna_blanks or 0) > 0 or (templates[1] and templates[1].buf == buf)
  if is_template and not vim.list_contains(notes.chosen(), vim.api.nvim_buf_get_name(buf)) then
    templates = { { buf = buf, cursor = vim.api.nvim_win_get_cursor(0) }, M.template_besides(buf) }
  end
end

--- The window of a template, which is opened beside the current one if need be.
---@param template { buf: integer, cursor: integer[] }
---@return integer
local function window(template)
  local win = vim.fn.bufwinid(template.buf)
  if win == -1 then
    win = vim.api.nvim_open_win(template.buf, false, { vertical = true })
    local row = math.min(template.cursor[1], vim.api.nvim_buf_line_count(template.buf))
    vim.api.nvim_win_set_cursor(win, { row, template.cursor[2] })
  end
  return win
end

--- Puts these lines, or the last selection if it lies on them.
---@param first integer From 1.
---@param last integer
---@param ranged boolean Whether the command had a range.
function M.lines(first, last, ranged)
  local template = M.template_besides(vim.api.nvim_get_current_buf())
  if not ranged then
    return notify("select the words in the notes that should fill the blank", vim.log.levels.WARN)
  elseif not template then
    return notify("go to a blank first, then select its words in the notes", vim.log.levels.WARN)
  end
  local from, to, mode = vim.fn.getpos("'<"), vim.fn.getpos("'>"), vim.fn.visualmode()
  local selected = from[2] == first and to[2] == last and mode ~= ""
  local lines = selected and vim.fn.getregion(from, to, { type = mode }) or vim.fn.getline(first, last)
  local start = { line = first - 1, character = 0 }
  local source = { uri = vim.uri_from_bufnr(0), range = { start = start, ["end"] = start } }
  local named = vim.api.nvim_buf_get_name(0) ~= ""
  if not client.require(template.buf) then
    return
  end
  local win = window(template)
  local params = {
    range = vim.api.nvim_win_call(win, marks.cursor),
    value = table.concat(lines --[[@as string[] ]], "\n"),
    source = named and source or nil,
  }
  client.ask(template.buf, "lacuna/put", params, function(answer)
    if vim.api.nvim_win_is_valid(win) then
      vim.api.nvim_win_call(win, function()
        fill.apply_and_advance(template.buf, answer.edits)
      end)
    else
      text.apply(template.buf, answer.edits)
    end
  end)
end

return M
