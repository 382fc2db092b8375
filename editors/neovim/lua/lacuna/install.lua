--- Finds the server, or builds it from the checkout that this plugin is part of.

local config = require("lacuna.config")
local notify = require("lacuna.notify")

local M = {}

local offered = false

---@return string
local function prefix()
  return vim.fs.joinpath(vim.fn.stdpath("data") --[[@as string]], "lacuna")
end

---@return string?
local function checkout()
  local here = vim.uv.fs_realpath(debug.getinfo(1, "S").source:sub(2))
  return here and vim.fs.root(here, "Cargo.toml")
end

--- The command that starts the server, if there is one.
---@return string[]?
function M.command()
  local given = config.options.cmd
  if given then
    return vim.fn.executable(given[1]) == 1 and given or nil
  end
  local cargo = vim.env.CARGO_HOME or vim.fs.normalize("~/.cargo")
  for _, candidate in ipairs({ "lacuna", prefix() .. "/bin/lacuna", cargo .. "/bin/lacuna" }) do
    if vim.fn.executable(candidate) == 1 then
      return { vim.fn.exepath(candidate), "lsp" }
    end
  end
end

---@param on_done fun()
function M.install(on_done)
  local source = checkout()
  if not source then
    return notify("the server's source is not beside the plugin; put `lacuna` on PATH", vim.log.levels.ERROR)
  elseif vim.fn.executable("cargo") == 0 then
    return notify("building the server needs `cargo`; install Rust, then run :LacunaInstall", vim.log.levels.ERROR)
  end
  notify("building the server, which takes a few minutes")
  local command = { "cargo", "install", "--locked", "--force", "--path", source, "--root", prefix() }
  -- Cargo reads settings from the folder it runs in, and the user's project is not trusted.
  vim.system(command, { text = true, cwd = source }, vim.schedule_wrap(function(result)
    if result.code ~= 0 then
      return notify("`cargo install` failed:\n" .. result.stderr:sub(-1000), vim.log.levels.ERROR)
    end
    notify("the server is installed")
    on_done()
  end))
end

--- Says that the server is missing and offers to build it, once.
---@param on_done fun()
function M.offer(on_done)
  if offered then
    return
  end
  offered = true
  if config.options.cmd then
    return notify(("cannot run `%s`, the `cmd` given to setup()"):format(config.options.cmd[1]), vim.log.levels.ERROR)
  end
  vim.schedule(function()
    local prompt = "Lacuna's server is not installed. Build it with cargo?"
    vim.ui.select({ "Build it", "Not now" }, { prompt = prompt }, function(_, index)
      if index == 1 then
        M.install(on_done)
      end
    end)
  end)
end

return M
