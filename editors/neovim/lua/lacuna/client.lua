--- Starts the language server and talks to it. docs/protocol.md describes the `lacuna/` methods.

local config = require("lacuna.config")
local install = require("lacuna.install")
local notify = require("lacuna.notify")
local unsaved = require("lacuna.unsaved")

---@class lacuna.Blank
---@field range lsp.Range
---@field text string
---@field preview? string

---@class lacuna.Edit: lsp.TextEdit
---@field oldText string

---@class lacuna.Status
---@field state "idle"|"stopped"|"asking"|"downloading"|"loading"|"ready"|"unavailable"
---@field model? string
---@field device? string
---@field message? string

local M = {}

--- Neovim gives every buffer without a name this one URI.
local NAMELESS = "file://"
local CONTENT_MODIFIED, CANCELLED = -32801, -32800
local SIGTERM = 15
--- A server that crashes this often is not started again unasked.
local MAX_CRASHES, CRASH_WINDOW_MS = 5, 180000

---@type lacuna.Status
M.status = { state = "idle" }

--- The tokens of the work that the server is reporting progress on.
---@type table<lsp.ProgressToken, true>
local running = {}

---@param buf? integer Any buffer if absent.
---@return vim.lsp.Client?
function M.get(buf)
  return vim.lsp.get_clients({ name = "lacuna", bufnr = buf })[1]
end

---@type table<string, lsp.Handler>
local handlers = {
  ["lacuna/status"] = function(_, status)
    M.status = status
    vim.cmd.redrawstatus()
  end,
  ["lacuna/refresh"] = function(_, params, context)
    for buf in pairs(assert(vim.lsp.get_client_by_id(context.client_id)).attached_buffers) do
      if vim.api.nvim_buf_is_loaded(buf) and vim.uri_from_bufnr(buf) == params.uri then
        require("lacuna.marks").refresh(buf)
        require("lacuna.review").refresh(buf)
      end
    end
  end,
  ["window/showMessage"] = function(_, params)
    local levels = { vim.log.levels.ERROR, vim.log.levels.WARN }
    vim.notify(params.message, levels[params.type] or vim.log.levels.INFO)
  end,
  ["$/progress"] = function(err, params, context)
    running[params.token] = params.value.kind ~= "end" or nil
    return vim.lsp.handlers["$/progress"](err, params, context)
  end,
  ["textDocument/publishDiagnostics"] = function(err, params, context)
    -- Neovim would make a new, empty buffer to hold them.
    if params.uri ~= NAMELESS then
      return vim.lsp.handlers["textDocument/publishDiagnostics"](err, params, context)
    end
  end,
}

--- The times of the latest crashes.
---@type integer[]
local crashes = {}

---@param code integer
---@param signal integer
local function on_exit(code, signal)
  running = {}
  if vim.v.exiting ~= vim.NIL or signal == SIGTERM or (code == 0 and signal == 0) then
    return
  end
  local now = vim.uv.now()
  crashes = vim.tbl_filter(function(time)
    return now - time < CRASH_WINDOW_MS
  end, vim.list_extend(crashes, { now }))
  if #crashes < MAX_CRASHES then
    M.status = { state = "idle" }
    require("lacuna").attach_all()
  else
    M.status = { state = "stopped" }
    notify("the server keeps crashing; :LacunaLoad starts it again", vim.log.levels.ERROR)
  end
end

--- Nameless buffers look like one document to the server, so they take turns.
---@param buf integer
local function detach_other_nameless(buf)
  for _, client in ipairs(vim.lsp.get_clients({ name = "lacuna", _uninitialized = true })) do
    for other in pairs(client.attached_buffers) do
      if other ~= buf and vim.uri_from_bufnr(other) == NAMELESS then
        vim.lsp.buf_detach_client(other, client.id)
      end
    end
  end
end

--- Attaches a buffer to the one server, which is started if need be.
---@param buf integer
---@return boolean started
function M.attach(buf)
  local command = install.command()
  if not command then
    return false
  end
  if vim.uri_from_bufnr(buf) == NAMELESS then
    detach_other_nameless(buf)
  end
  local capabilities = vim.lsp.protocol.make_client_capabilities()
  capabilities.experimental = { lacuna = true }
  local settings = config.options.settings
  return vim.lsp.start({
    name = "lacuna",
    cmd = command,
    root_dir = vim.fn.getcwd(),
    capabilities = capabilities,
    init_options = next(settings or {}) and settings or nil,
    handlers = handlers,
    on_init = unsaved.send,
    -- Twice, so that Neovim has detached the buffers by then.
    on_exit = vim.schedule_wrap(vim.schedule_wrap(on_exit)),
    commands = {
      ["lacuna.pick"] = function()
        require("lacuna.fill").pick()
      end,
    },
  }, {
    bufnr = buf,
    reuse_client = function(client)
      return client.name == "lacuna" and not client:is_stopped()
    end,
  }) ~= nil
end

--- The client of a buffer. A command works in any buffer, so this attaches it and waits.
---@param buf integer
---@return vim.lsp.Client?
function M.require(buf)
  if not M.get(buf) and M.attach(buf) then
    vim.wait(10000, function()
      return M.get(buf) ~= nil
    end, 10)
  end
  return M.get(buf) or notify("the server is not running; see :checkhealth lacuna", vim.log.levels.ERROR)
end

--- Sends a request about a buffer, and drops the answer if the buffer has changed meanwhile.
---@param buf integer
---@param method string
---@param params table
---@param on_result fun(result: any)
function M.ask(buf, method, params, on_result)
  local client = M.require(buf)
  if not client then
    return
  end
  local tick = vim.b[buf].changedtick
  -- Notes that were edited a moment ago must count.
  unsaved.send(client)
  params.textDocument = { uri = vim.uri_from_bufnr(buf) }
  client:request(method, params, function(err, result)
    if not vim.api.nvim_buf_is_loaded(buf) or (err and err.code == CANCELLED) then
      return
    elseif vim.b[buf].changedtick ~= tick or (err and err.code == CONTENT_MODIFIED) then
      notify("the text changed, so nothing was filled", vim.log.levels.WARN)
    elseif err then
      notify(err.message, vim.log.levels.ERROR)
    else
      on_result(result)
    end
  end, buf)
end

--- Stops the download or the fill in progress.
function M.cancel()
  local client = M.get()
  if client then
    for token in pairs(running) do
      client:notify("window/workDoneProgress/cancel", { token = token })
    end
  end
end

--- Changes one of the server's settings while it runs.
---@param name string
---@param value any
function M.configure(name, value)
  config.options.settings[name] = value
  local client = M.get()
  if client then
    client.settings = { lacuna = config.options.settings }
    client:notify("workspace/didChangeConfiguration", { settings = client.settings })
    unsaved.send(client)
  end
end

return M
