--- Fills one blank, a range or the whole buffer.

local client = require("lacuna.client")
local marks = require("lacuna.marks")
local notify = require("lacuna.notify")
local picker = require("lacuna.picker")
local text = require("lacuna.text")

---@class lacuna.Fill
---@field text string
---@field detail string Its confidence, its source, or that it is a guess.
---@field origin "copied"|"derived"|"evaluated"|"chosen"|"drafted"|"written"|"guess"
---@field sure boolean Fit to be shown unasked.
---@field edits lacuna.Edit[] For this blank, then for each blank that shares its value.

---@class lacuna.Fills
---@field range lsp.Range
---@field text string
---@field fills lacuna.Fill[]

---@class lacuna.Left
---@field range lsp.Range Where the blank is once the edits are made.
---@field text string
---@field reason string

local M = {}

local anchors = vim.api.nvim_create_namespace("lacuna.anchors")

---@param range? lsp.Range The cursor if absent.
---@param on_fills fun(buf: integer, found: lacuna.Fills)
local function with_fills(range, on_fills)
  local buf = vim.api.nvim_get_current_buf()
  if not client.require(buf) then
    return
  end
  client.ask(buf, "lacuna/fills", { range = range or marks.cursor() }, function(found)
    if not found then
      notify(range and "select a blank, or a few words to reword" or "no blank under the cursor", vim.log.levels.WARN)
    elseif range and #found.fills == 0 then
      notify("no fill for " .. found.text, vim.log.levels.WARN)
    else
      on_fills(buf, found)
    end
  end)
end

--- Makes the edits, and moves the cursor on from the first of them if the buffer is the current one.
---@param buf integer
---@param edits lacuna.Edit[]
function M.apply_and_advance(buf, edits)
  local row, col = text.point(buf, edits[1].range.start)
  local anchor = vim.api.nvim_buf_set_extmark(buf, anchors, row, col, { right_gravity = false, strict = false })
  if text.apply(buf, edits) and buf == vim.api.nvim_get_current_buf() then
    local start = vim.api.nvim_buf_get_extmark_by_id(buf, anchors, anchor, {})
    local lines = vim.split(edits[1].newText, "\n")
    vim.api.nvim_win_set_cursor(0, { start[1] + #lines, (#lines == 1 and start[2] or 0) + #lines[#lines] })
    marks.advance()
  end
  vim.api.nvim_buf_del_extmark(buf, anchors, anchor)
end

--- Fills the blank under the cursor with its best fill.
---@param everywhere? boolean Also fill the blanks that share its value.
function M.blank(everywhere)
  with_fills(nil, function(buf, found)
    local fill = found.fills[1]
    if not fill or not (fill.sure or fill.origin == "written" or fill.origin == "guess") then
      -- The value is only offered, so the user chooses.
      return picker.choose(buf, found, text.apply)
    elseif not text.apply(buf, everywhere and fill.edits or { fill.edits[1] }) then
      return
    elseif fill.origin == "guess" then
      notify(("“%s” is a guess: it was not found in the notes"):format(fill.text), vim.log.levels.WARN)
    elseif #fill.edits > 1 and not everywhere then
      notify(("%d more of %s; :LacunaFill! fills them all"):format(#fill.edits - 1, found.text))
    end
  end)
end

--- Takes the previewed fill and goes to the next blank. Without a preview, the user picks.
function M.accept()
  with_fills(nil, function(buf, found)
    local best = found.fills[1]
    if best and best.sure then
      M.apply_and_advance(buf, best.edits)
    else
      picker.choose(buf, found, M.apply_and_advance)
    end
  end)
end

--- Offers the fills of the blank under the cursor, or other words for a range.
---@param range? lsp.Range
function M.pick(range)
  with_fills(range, function(buf, found)
    picker.choose(buf, found, text.apply, { rewording = range ~= nil and not marks.is_blank(buf, found.range) })
  end)
end

--- Fills what can be filled, and puts the rest in the location list.
---@param range? lsp.Range The whole buffer if absent.
function M.range(range)
  local buf, win = vim.api.nvim_get_current_buf(), vim.api.nvim_get_current_win()
  ---@param outcome { edits: lacuna.Edit[], left: lacuna.Left[], summary: string }
  client.ask(buf, "lacuna/fill", { range = range }, function(outcome)
    if not text.apply(buf, outcome.edits) then
      return
    elseif #outcome.left == 0 or not vim.api.nvim_win_is_valid(win) then
      return notify(outcome.summary)
    end
    local items = {}
    for _, left in ipairs(outcome.left) do
      local row, col = text.point(buf, left.range.start)
      table.insert(items, { bufnr = buf, lnum = row + 1, col = col + 1, text = left.text .. ": " .. left.reason })
    end
    vim.fn.setloclist(win, {}, " ", { title = "Lacuna: still needed", items = items })
    notify(outcome.summary .. ". See :LacunaBlanks")
  end)
end

return M
