--- The plugin's options and their defaults.

---@class lacuna.Keys
---@field next? string|false
---@field previous? string|false
---@field accept? string|false Acts only on a blank; elsewhere the key does what it did before.

---@class lacuna.Options
---@field cmd? string[] The server's command line. Found by itself if absent.
---@field filetypes? string[]
---@field keys? lacuna.Keys
---@field previews? boolean Show the best fill as virtual text.
---@field ghost_text? boolean Turn on Neovim's inline completion, which needs 0.12.
---@field settings? table<string, any> Passed to the server.

local M = {}

---@type lacuna.Options
local defaults = {
  filetypes = { "markdown", "text", "tex", "plaintex", "rst", "asciidoc", "org", "typst", "gitcommit" },
  keys = { next = "]_", previous = "[_", accept = "<Tab>" },
  previews = true,
  ghost_text = false,
  settings = {},
}

---@type table<string, string>
local types = {
  cmd = "table",
  filetypes = "table",
  keys = "table",
  previews = "boolean",
  ghost_text = "boolean",
  settings = "table",
}

---@type lacuna.Options
M.options = vim.deepcopy(defaults)

---@param options? lacuna.Options
function M.set(options)
  for name, value in pairs(options or {}) do
    if not types[name] then
      error(("lacuna: unknown option `%s`; see :help lacuna-setup"):format(name), 0)
    elseif type(value) ~= types[name] then
      error(("lacuna: option `%s` must be a %s, not a %s"):format(name, types[name], type(value)), 0)
    end
  end
  M.options = vim.tbl_deep_extend("force", vim.deepcopy(defaults), options or {})
end

return M
