--- What a buffer gets when the server attaches: keys, previews and ghost text.

local config = require("lacuna.config")
local fill = require("lacuna.fill")
local marks = require("lacuna.marks")
local notify = require("lacuna.notify")
local text = require("lacuna.text")

local M = {}

local ACCEPT = "Lacuna: accept the fill and advance"

---@param direction 1|-1
---@return fun()
local function jumper(direction)
  return function()
    if not marks.jump(direction * vim.v.count1) then
      notify("no blanks")
    end
  end
end

--- Maps the accept key so that away from a blank it keeps its old meaning.
---@param mode string
---@param key string
local function map_accept(mode, key)
  local previous = vim.fn.maparg(key, mode, false, true)
  if previous.desc == ACCEPT then
    return
  end
  local fallback = key
  if next(previous) then
    fallback = "<Plug>(lacuna-fallback)"
    previous.lhs, previous.lhsraw, previous.lhsrawalt = fallback, vim.keycode(fallback), nil
    previous.buffer, previous.mode = 1, mode
    vim.fn.mapset(previous)
  end
  vim.keymap.set(mode, key, function()
    return vim.fn.pumvisible() == 0 and marks.on_blank() and "<Plug>(lacuna-accept)" or fallback
  end, { buffer = true, expr = true, desc = ACCEPT })
end

--- Neovim's completion replaces only what is before the cursor, and so leaves the rest of the blank.
--- A fill that is accepted advances, as with Tab; one that the user types on from does not.
local function finish_completion()
  local rest = vim.tbl_get(vim.v.completed_item, "user_data", "nvim", "lsp", "completion_item", "data", "lacunaRest")
  local row, col = text.cursor()
  if rest and rest ~= "" and vim.startswith(text.line(0, row):sub(col + 1), rest) then
    vim.api.nvim_buf_set_text(0, row, col, row, col + #rest, {})
  end
  if rest and vim.v.event.reason == "accept" then
    marks.advance()
  end
end

---@param buf integer
---@return integer
local function group(buf)
  return vim.api.nvim_create_augroup("lacuna." .. buf, {})
end

---@param buf integer
function M.attach(buf)
  local keys = config.options.keys or {}
  for key, direction in pairs({ next = 1, previous = -1 }) do
    if keys[key] then
      vim.keymap.set("n", keys[key], jumper(direction), { buffer = buf, desc = "Lacuna: " .. key .. " blank" })
    end
  end
  vim.keymap.set({ "n", "i" }, "<Plug>(lacuna-accept)", fill.accept, { buffer = buf })
  if keys.accept then
    vim.api.nvim_buf_call(buf, function()
      map_accept("n", keys.accept --[[@as string]])
      map_accept("i", keys.accept --[[@as string]])
    end)
  end

  local events = group(buf)
  vim.api.nvim_create_autocmd("CompleteDone", { group = events, buffer = buf, callback = finish_completion })
  vim.api.nvim_create_autocmd({ "WinScrolled", "BufWinEnter" }, {
    group = events,
    buffer = buf,
    callback = function()
      marks.refresh(buf)
    end,
  })
  if vim.lsp.inline_completion and config.options.ghost_text then
    vim.lsp.inline_completion.enable(true, { bufnr = buf })
  end
  marks.refresh(buf)
end

---@param buf integer
function M.detach(buf)
  vim.api.nvim_del_augroup_by_id(group(buf))
  if vim.api.nvim_buf_is_loaded(buf) then
    marks.clear(buf)
  end
end

return M
