--- Fills one blank, a range or the whole buffer.

local client = require("lacuna.client")
local marks = require("lacuna.marks")
local notify = require("lacuna.notify")
local text = require("lacuna.text")

---@class lacuna.Fill
---@field text string
---@field detail string Its confidence, its source, or that it is a guess.
---@field origin "written"|"copied"|"guess"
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
  local cursor = text.position(buf, text.cursor())
  client.ask(buf, "lacuna/fills", { range = range or { start = cursor, ["end"] = cursor } }, function(found)
    if not found then
      notify(range and "select a blank, or a few words to reword" or "no blank under the cursor", vim.log.levels.WARN)
    elseif #found.fills == 0 then
      notify("no fill for " .. found.text, vim.log.levels.WARN)
    else
      on_fills(buf, found)
    end
  end)
end

---@param buf integer
---@param edits lacuna.Edit[]
local function apply_and_advance(buf, edits)
  local row, col = text.point(buf, edits[1].range.start)
  local anchor = vim.api.nvim_buf_set_extmark(buf, anchors, row, col, { right_gravity = false, strict = false })
  if text.apply(buf, edits) and buf == vim.api.nvim_get_current_buf() then
    local start = vim.api.nvim_buf_get_extmark_by_id(buf, anchors, anchor, {})
    vim.api.nvim_win_set_cursor(0, { start[1] + 1, start[2] })
    if not marks.jump(1) then
      vim.api.nvim_win_set_cursor(0, { start[1] + 1, start[2] + #edits[1].newText })
    end
  end
  vim.api.nvim_buf_del_extmark(buf, anchors, anchor)
end

---@param buf integer
---@param found lacuna.Fills
---@param apply fun(buf: integer, edits: lacuna.Edit[])
local function choose(buf, found, apply)
  ---@type { label: string, edits: lacuna.Edit[] }[]
  local choices = {}
  for _, fill in ipairs(found.fills) do
    local label = ("%s  (%s)"):format(fill.text, fill.detail)
    if #fill.edits > 1 then
      table.insert(choices, { label = ("%s, in all %d places"):format(label, #fill.edits), edits = fill.edits })
    end
    table.insert(choices, { label = label, edits = { fill.edits[1] } })
  end
  local tick = vim.b[buf].changedtick
  vim.ui.select(choices, {
    prompt = "Replace " .. found.text,
    format_item = function(choice)
      return choice.label
    end,
  }, function(choice)
    if not choice or not vim.api.nvim_buf_is_loaded(buf) then
      return
    elseif vim.b[buf].changedtick ~= tick then
      return notify("the text changed, so nothing was filled", vim.log.levels.WARN)
    end
    apply(buf, choice.edits)
  end)
end

--- Fills the blank under the cursor with its best fill.
---@param everywhere? boolean Also fill the blanks that share its value.
function M.blank(everywhere)
  with_fills(nil, function(buf, found)
    local fill = found.fills[1]
    if fill.origin == "copied" and not fill.sure then
      -- The reader only offers this value, so the user chooses.
      return choose(buf, found, text.apply)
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
    if found.fills[1].sure then
      apply_and_advance(buf, found.fills[1].edits)
    else
      choose(buf, found, apply_and_advance)
    end
  end)
end

--- Offers the fills of the blank under the cursor, or other words for a range.
---@param range? lsp.Range
function M.pick(range)
  with_fills(range, function(buf, found)
    choose(buf, found, text.apply)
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
    notify(("%d still needed; :lopen lists them"):format(#items))
  end)
end

return M
