--- Runs the command line under the plugin's settings, for the files that the server cannot edit.

local config = require("lacuna.config")
local install = require("lacuna.install")
local notify = require("lacuna.notify")

local M = {}

local MODEL = { "model", "device", "threads", "runtime" }
local SETTINGS = { doctor = MODEL, fill = vim.list_extend({ "threshold", "effort" }, MODEL) }

--- The server's command line, with another subcommand. Its flags win over the settings, as in the server.
---@param server string[]
---@param subcommand "doctor"|"fill"
---@return string[]
local function command_line(server, subcommand)
  local command = {}
  for _, word in ipairs(server) do
    if word ~= "--stdio" then
      table.insert(command, word == "lsp" and subcommand or word)
    end
  end
  for _, name in ipairs(SETTINGS[subcommand]) do
    local value = config.options.settings[name]
    local flagged = vim.iter(server):any(function(word)
      return vim.startswith(word, "--" .. name)
    end)
    if value and not flagged then
      value = tostring(value)
      table.insert(command, ("--%s=%s"):format(name, vim.startswith(value, "~/") and vim.fs.normalize(value) or value))
    end
  end
  return command
end

---@type vim.SystemObj?
local running

--- Runs a subcommand with `--json`, and without a shell. A failure is told to the user.
---@param subcommand "doctor"|"fill"
---@param args string[]
---@param on_json fun(json: table)
function M.run(subcommand, args, on_json)
  local server = install.command()
  if not server then
    return notify("the server was not found; see :checkhealth lacuna", vim.log.levels.ERROR)
  end
  local command = vim.list_extend(vim.list_extend(command_line(server, subcommand), { "--json" }), args)
  running = vim.system(command, { text = true }, vim.schedule_wrap(function(result)
    running = nil
    local ok, json = pcall(vim.json.decode, result.stdout, { luanil = { object = true } })
    -- `doctor` fails when it finds a problem, and still says which.
    if ok and (result.code == 0 or subcommand == "doctor") then
      return on_json(json)
    end
    local why = vim.trim(("\n" .. result.stderr):match("\nerror: (.*)") or result.stderr)
    notify(result.signal ~= 0 and "stopped" or why, vim.log.levels.ERROR)
  end))
end

function M.cancel()
  if running then
    running:kill("sigterm")
  end
end

return M
