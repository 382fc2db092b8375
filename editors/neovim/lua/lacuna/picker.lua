--- The menu in which the user chooses a fill, or types one.

local client = require("lacuna.client")
local notify = require("lacuna.notify")

---@alias lacuna.Apply fun(buf: integer, edits: lacuna.Edit[])

local M = {}

--- Beside a known value, guesses are only noise.
---@param fills lacuna.Fill[]
---@return lacuna.Fill[]
local function worth_showing(fills)
  local known = fills[1] and fills[1].sure
  return vim.tbl_filter(function(fill)
    return not (known and fill.origin == "guess")
  end, fills)
end

---@param buf integer
---@param found lacuna.Fills
---@param apply lacuna.Apply
---@param options? { rewording?: boolean, only_here?: boolean }
function M.choose(buf, found, apply, options)
  options = options or {}
  local name, tick = found.text == "" and "the blank" or found.text, vim.b[buf].changedtick
  local places = found.fills[1] and not options.only_here and #found.fills[1].edits or 1

  ---@return boolean
  local function unchanged()
    local same = vim.api.nvim_buf_is_loaded(buf) and vim.b[buf].changedtick == tick
    if not same then
      notify("the text changed, so nothing was filled", vim.log.levels.WARN)
    end
    return same
  end

  ---@param answer { edits: lacuna.Edit[] }
  local function write(answer)
    apply(buf, options.only_here and { answer.edits[1] } or answer.edits)
  end

  local function type_value()
    vim.ui.input({ prompt = ("Value for %s: "):format(name) }, function(value)
      if value and vim.trim(value) ~= "" and unchanged() then
        client.ask(buf, "lacuna/put", { range = found.range, value = value }, write)
      end
    end)
  end

  ---@type { label: string, run: fun() }[]
  local choices = {}
  for _, fill in ipairs(worth_showing(found.fills)) do
    local function run()
      write(fill)
    end
    table.insert(choices, { label = ("%s  (%s)"):format(fill.text, fill.detail), run = run })
  end
  if not options.rewording then
    table.insert(choices, { label = "Type a value…", run = type_value })
  end
  if places > 1 then
    local function run()
      M.choose(buf, found, apply, { only_here = true })
    end
    table.insert(choices, { label = "Only in this place…", run = run })
  end

  vim.ui.select(choices, {
    prompt = "Replace " .. name .. (places > 1 and (" in all %d places"):format(places) or ""),
    format_item = function(choice)
      return choice.label
    end,
  }, function(choice)
    if choice and unchanged() then
      choice.run()
    end
  end)
end

return M
