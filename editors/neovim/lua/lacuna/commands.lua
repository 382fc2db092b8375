--- The `:Lacuna…` commands.

local cli = require("lacuna.cli")
local client = require("lacuna.client")
local fill = require("lacuna.fill")
local install = require("lacuna.install")
local notes = require("lacuna.notes")
local notify = require("lacuna.notify")
local put = require("lacuna.put")
local review = require("lacuna.review")
local text = require("lacuna.text")
local word = require("lacuna.word")

---@alias lacuna.Args vim.api.keyset.create_user_command.command_args

local M = {}

local TRACK = "--track-changes"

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

--- A command's arguments as paths. Completion escapes characters such as `$`, and Neovim leaves them so.
---@param args lacuna.Args
---@return string[]
local function paths_of(args)
  return vim.tbl_map(function(path)
    return vim.uv.fs_stat(path) and path or (path:gsub("\\([$`'\"!<*?%[{])", "%1"))
  end, args.fargs)
end

---@param args lacuna.Args
local function fill_word(args)
  local files = vim.tbl_filter(function(it)
    return it ~= TRACK
  end, paths_of(args))
  if #files > 1 then
    return notify(("usage: :LacunaWord[!] [%s] [file]"):format(TRACK), vim.log.levels.ERROR)
  end
  word.fill(files[1] or vim.api.nvim_buf_get_name(0), { replace = args.bang, tracked = #files < #args.fargs })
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
  command("LacunaBlanks", review.open, { desc = "List each blank with its value, source and state" })
  command("LacunaSource", review.source, { desc = "Go to the source of the blank or the fill under the cursor" })
  command("LacunaPut", function(args)
    put.lines(args.line1, args.line2, args.range > 0)
  end, { range = true, desc = "Put the selected words in the current blank of the last template" })
  command("LacunaWord", fill_word, { nargs = "*", bang = true, complete = "file", desc = "Fill a Word document" })
  command("LacunaNotes", function(args)
    notes.choose(paths_of(args), args.bang or #args.fargs == 0)
  end, { nargs = "*", bang = true, complete = "file", desc = "Add files or folders to copy facts from" })
  command("LacunaLoad", load_model, { desc = "Download or load the model" })
  command("LacunaCancel", function()
    client.cancel()
    cli.cancel()
  end, { desc = "Stop the download or the fill in progress" })
  command("LacunaInstall", function()
    install.install(on_installed)
  end, { desc = "Build the server with cargo" })
end

return M
