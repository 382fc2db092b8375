--- The notes that the user has chosen. Those of lacuna.toml are the server's business.

local config = require("lacuna.config")
local notify = require("lacuna.notify")

local M = {}

---@param path string
---@return string
function M.absolute(path)
  return vim.fs.normalize(vim.fs.abspath(vim.fs.normalize(path, { expand_env = false })), { expand_env = false })
end

--- As absolute paths.
---@return string[]
function M.chosen()
  local client = require("lacuna.client").get()
  local root = client and client.root_dir or vim.fn.getcwd()
  return vim.tbl_map(function(path)
    return M.absolute(vim.fn.isabsolutepath(path) == 1 and path or path:match("^~/.*") or vim.fs.joinpath(root, path))
  end, config.options.settings.notes or {})
end

---@param paths string[] Files and folders.
---@param replace boolean Stop using the others.
---@return boolean found Whether they all exist; if not, nothing changes.
function M.choose(paths, replace)
  local all = replace and {} or M.chosen()
  for _, path in ipairs(vim.tbl_map(M.absolute, paths)) do
    if not vim.uv.fs_stat(path) and vim.fn.bufexists(path) == 0 then
      notify(path .. " does not exist", vim.log.levels.ERROR)
      return false
    elseif not vim.list_contains(all, path) then
      table.insert(all, path)
    end
  end
  require("lacuna.client").configure("notes", all)
  local names = vim.tbl_map(function(path)
    return vim.fn.fnamemodify(path, ":~:.")
  end, all)
  notify(#all == 0 and "using only the notes in lacuna.toml" or "using notes from " .. table.concat(names, ", "))
  return true
end

--- Asks for notes if none are chosen, and goes on unless the user backs out.
---@param proceed fun()
function M.ensure(proceed)
  if #M.chosen() > 0 then
    return proceed()
  end
  local prompt = "Notes file or folder (empty for only lacuna.toml): "
  vim.ui.input({ prompt = prompt, completion = "file" }, function(path)
    if path == "" or (path and M.choose({ path }, false)) then
      proceed()
    end
  end)
end

return M
