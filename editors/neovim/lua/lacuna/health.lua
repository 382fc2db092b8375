--- `:checkhealth lacuna`.

local M = {}

---@param command string[]
local function check_server(command)
  local version = vim.system({ command[1], "--version" }, { text = true }):wait()
  if version.code ~= 0 then
    return vim.health.error(("`%s --version` failed: %s"):format(command[1], version.stderr))
  end
  vim.health.ok(("%s at %s"):format(vim.trim(version.stdout), command[1]))
  local doctor = vim.system({ command[1], "doctor" }, { text = true }):wait()
  local report = doctor.code == 0 and vim.health.ok or vim.health.warn
  report("`lacuna doctor` says:\n" .. vim.trim(doctor.stdout .. doctor.stderr))
end

function M.check()
  vim.health.start("lacuna")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Neovim 0.11 or later is needed")
  end
  if vim.fn.exists(":LacunaFill") == 0 then
    vim.health.warn("the plugin is not set up", 'call require("lacuna").setup()')
  end
  local command = require("lacuna.install").command()
  if not command then
    return vim.health.error("the server was not found", "run :LacunaInstall, or put `lacuna` on PATH")
  end
  check_server(command)
  local status = require("lacuna.client").status
  if status.state == "unavailable" then
    vim.health.warn("there are no fills: " .. status.message, "run :LacunaLoad to try again")
  elseif status.state == "stopped" then
    vim.health.error("the server keeps crashing", "see " .. vim.lsp.log.get_filename() .. ", then run :LacunaLoad")
  elseif status.state == "ready" then
    vim.health.ok(("%s is loaded on %s"):format(status.model, status.device))
  end
end

return M
