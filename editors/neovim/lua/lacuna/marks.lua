--- Highlights the blanks of a buffer, previews their fills, and moves between them.

local client = require("lacuna.client")
local config = require("lacuna.config")
local text = require("lacuna.text")

local M = {}

M.namespace = vim.api.nvim_create_namespace("lacuna")

--- Neovim's annotations know only the standard methods.
---@type any
local BLANKS = "lacuna/blanks"

---@param buf integer
---@return table params The buffer and its visible lines, whose fills the server computes first.
local function view(buf)
  local params = { textDocument = { uri = vim.uri_from_bufnr(buf) } }
  local win = vim.fn.bufwinid(buf)
  if win ~= -1 and config.options.previews then
    params.range = {
      start = { line = vim.fn.line("w0", win) - 1, character = 0 },
      ["end"] = { line = vim.fn.line("w$", win), character = 0 },
    }
  end
  return params
end

---@param buf integer
---@param blanks lacuna.Blank[]
local function draw(buf, blanks)
  M.clear(buf)
  -- Inlay hints, where the user has turned them on, show the same previews.
  local previews = config.options.previews and not vim.lsp.inlay_hint.is_enabled({ bufnr = buf })
  for _, blank in ipairs(blanks) do
    local row, col = text.point(buf, blank.range.start)
    local end_row, end_col = text.point(buf, blank.range["end"])
    local empty = row == end_row and col == end_col
    vim.api.nvim_buf_set_extmark(buf, M.namespace, row, col, {
      end_row = end_row,
      end_col = end_col,
      hl_group = "LacunaBlank",
      invalidate = true,
      undo_restore = false,
      strict = false,
    })
    -- The room after `Date:` or in an empty cell has no text to colour.
    local chunks = empty and { { "  ", "LacunaBlank" } } or {}
    if previews and blank.preview then
      table.insert(chunks, { " " .. blank.preview, "LacunaPreview" })
    end
    if #chunks > 0 then
      vim.api.nvim_buf_set_extmark(buf, M.namespace, end_row, end_col, {
        virt_text = chunks,
        virt_text_pos = "inline",
        right_gravity = false,
        strict = false,
      })
    end
  end
  vim.b[buf].lacuna_blanks = #blanks
end

---@param buf integer
function M.clear(buf)
  vim.api.nvim_buf_clear_namespace(buf, M.namespace, 0, -1)
  vim.b[buf].lacuna_blanks = nil
end

---@param buf integer
function M.refresh(buf)
  local attached = client.get(buf)
  if not attached then
    return
  end
  local tick = vim.b[buf].changedtick
  attached:request(BLANKS, view(buf), function(_, result)
    if result and client.get(buf) and vim.b[buf].changedtick == tick then
      draw(buf, result.blanks)
    end
  end, buf)
end

--- The column that the cursor takes for a blank's. Only in Insert mode can it pass the end of a line.
---@param row integer
---@param col integer
---@return integer
local function reachable(row, col)
  local line = text.line(0, row)
  if col < #line or line == "" or vim.fn.mode() == "i" then
    return col
  end
  return #line - 1 + vim.str_utf_start(line, #line)
end

--- The column of the empty blank that the cursor stands for.
---@return integer?
local function room_at_cursor()
  local row, col = text.cursor()
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, M.namespace, { row, col }, { row, -1 }, { details = true })) do
    local chunks = assert(mark[4]).virt_text
    if chunks and chunks[1][2] == "LacunaBlank" and (mark[3] == col or reachable(row, mark[3]) == col) then
      return mark[3]
    end
  end
end

--- The cursor as the server should have it, which may be just past the end of the line.
---@return lsp.Range
function M.cursor()
  local row, col = text.cursor()
  local position = text.position(vim.api.nvim_get_current_buf(), row, room_at_cursor() or col)
  return { start = position, ["end"] = position }
end

--- Whether a range is that of a marked blank.
---@param buf integer
---@param range lsp.Range
---@return boolean
function M.is_blank(buf, range)
  local start = { text.point(buf, range.start) }
  return vim.iter(vim.api.nvim_buf_get_extmarks(buf, M.namespace, start, start, { details = true })):any(function(mark)
    return mark[4].end_row ~= nil
  end)
end

--- Whether the cursor is on a blank, or in Insert mode between a blank and its preview.
---@return boolean
function M.on_blank()
  local row, col = text.cursor()
  local inserting = vim.fn.mode() == "i"
  local options = { details = true, overlap = true }
  for _, mark in ipairs(vim.api.nvim_buf_get_extmarks(0, M.namespace, { row, 0 }, { row, col }, options)) do
    local details = assert(mark[4])
    local inside = details.end_row and (details.end_row > row or details.end_col > col)
    if inside or (inserting and details.virt_text and mark[3] == col) then
      return true
    end
  end
  -- With the start of a word typed against them, underscores may have lost their mark.
  return room_at_cursor() ~= nil or (inserting and text.line(0, row):sub(col):match("^[^%s_]___") ~= nil)
end

--- Moves the cursor by `count` blanks, backwards if negative, around the ends of the buffer.
---@param count integer
---@param here? boolean Whether a blank that starts at the cursor is the next one.
---@return boolean moved
function M.jump(count, here)
  local buf = vim.api.nvim_get_current_buf()
  local attached = client.require(buf)
  -- Waiting for the answer keeps `]_` in step with the keys typed after it, as in a macro.
  local response = attached and attached:request_sync(BLANKS, view(buf), 10000, buf)
  ---@type lacuna.Blank[]
  local blanks = response and response.result and response.result.blanks or {}
  draw(buf, blanks)
  if #blanks == 0 then
    return false
  end
  local cursor_row, cursor_col = text.cursor()
  local passed = 0
  for _, blank in ipairs(blanks) do
    local row, col = text.point(buf, blank.range.start)
    col = reachable(row, col)
    local at_cursor = col == cursor_col and count > 0 and not here
    if row < cursor_row or (row == cursor_row and (col < cursor_col or at_cursor)) then
      passed = passed + 1
    end
  end
  local index = (passed + count - (count > 0 and 1 or 0)) % #blanks + 1
  local row, col = text.point(buf, blanks[index].range.start)
  vim.cmd("normal! m'")
  vim.api.nvim_win_set_cursor(0, { row + 1, col })
  vim.cmd("normal! zv")
  -- In Insert mode, `:normal` pulls the cursor back from the end of a line.
  vim.api.nvim_win_set_cursor(0, { row + 1, col })
  return true
end

--- Goes on from the end of a fill to the next blank, if there is one.
function M.advance()
  M.jump(1, true)
end

return M
