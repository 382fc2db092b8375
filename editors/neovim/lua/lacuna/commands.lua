--- The `:Lacuna…` commands.

local client = require("lacuna.client")
local fill = require("lacuna.fill")
local install = require("lacuna.install")
local notify = require("lacuna.notify")
local text = require("lacuna.text")

---@alias lacuna.Args vim.api.keyset.create_user_command.command_args

local M = {}

--- A command's range, to the character if it comes from a characterwise selection.
---@param args lacuna.Args
---@return lsp.Range?
local function range_of(args)
  local buf = vim.api.nvim_get_current_buf()
  if args.range == 0 or not client.require(buf) then
    return nil
  end
  local first, last = vim.fn.getpos("'<"), vim.fn.getpos("'>")
  local from, to = 0, vim.v.maxcol
  local selected = first[2] == args.line1 and last[2] == args.line2 and vim.fn.visualmode() == "v"
  -- Old marks that happen to lie on the same lines must not narrow a range such as `:3`.
  if selected and vim.startswith(vim.fn.histget(":"), "'<,'>") then
    local line = text.line(buf, args.line2 - 1)
    from = first[3] - 1
    to = last[3] > #line and #line or last[3] + vim.str_utf_end(line, last[3])
  end
  return { start = text.position(buf, args.line1 - 1, from), ["end"] = text.position(buf, args.line2 - 1, to) }
end

---@param args lacuna.Args
local function notes(args)
  local files = vim.tbl_map(function(file)
    return vim.fs.abspath(vim.fs.normalize(file))
  end, args.fargs)
  client.configure("notes", files)
  notify(#files == 0 and "using only the notes in lacuna.toml" or "using notes from " .. table.concat(args.fargs, ", "))
end

local function load_model()
  local attached = client.require(vim.api.nvim_get_current_buf())
  if attached then
    attached:exec_cmd({ title = "Load the model", command = "lacuna.load" })
  end
end

---@param on_installed fun()
function M.create(on_installed)
  local command = vim.api.nvim_create_user_command
  command("LacunaFill", function(args)
    local range = range_of(args)
    if range then
      fill.range(range)
    else
      fill.blank(args.bang)
    end
  end, { range = true, bang = true, desc = "Fill the blank under the cursor, or those in a range" })
  command("LacunaFillAll", function()
    fill.range()
  end, { desc = "Fill the buffer, and list what is still needed" })
  command("LacunaPick", function(args)
    fill.pick(range_of(args))
  end, { range = true, desc = "Pick a fill, or other words for the selection" })
  command("LacunaNotes", notes, { nargs = "*", complete = "file", desc = "Choose the files to copy facts from" })
  command("LacunaLoad", load_model, { desc = "Download or load the model" })
  command("LacunaCancel", client.cancel, { desc = "Stop the download or the fill in progress" })
  command("LacunaInstall", function()
    install.install(on_installed)
  end, { desc = "Build the server with cargo" })
end

return M
