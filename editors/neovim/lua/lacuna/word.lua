--- Fills a copy of a Word document, and lists its blanks.

local cli = require("lacuna.cli")
local config = require("lacuna.config")
local notes = require("lacuna.notes")
local notify = require("lacuna.notify")
local unsaved = require("lacuna.unsaved")

---@class lacuna.WordBlank
---@field part string
---@field paragraph integer
---@field excerpt string
---@field text string
---@field fills { text: string, origin: string, source?: string }[]
---@field left? string

local M = {}

--- The report names a file as it was given.
---@param path string
---@return string
local function short(path)
  return vim.fn.fnamemodify(path, ":.")
end

---@param question string
---@param answers string[]
---@param proceed fun(answer: string) Not called if the user cancels.
local function ask(question, answers, proceed)
  vim.ui.select(vim.list_extend(answers, { "Cancel" }), { prompt = question }, function(answer)
    if answer and answer ~= "Cancel" then
      proceed(answer)
    end
  end)
end

--- The command line reads the disk.
---@param proceed fun()
local function save_notes(proceed)
  local buffers = vim.tbl_filter(function(buf)
    return vim.iter(notes.chosen()):any(function(path)
      return vim.fs.relpath(path, vim.api.nvim_buf_get_name(buf)) ~= nil
    end)
  end, unsaved.buffers())
  if #buffers == 0 then
    return proceed()
  end
  ask("The notes have unsaved changes", { "Save and fill" }, function()
    for _, buf in ipairs(buffers) do
      vim.api.nvim_buf_call(buf, vim.cmd.update)
    end
    proceed()
  end)
end

--- The command line would download unasked.
---@param proceed fun()
local function allow_download(proceed)
  local download = config.options.settings.download
  if download == "always" then
    return proceed()
  end
  cli.run("doctor", {}, function(checks)
    local missing = vim.iter({ checks.runtime or {}, checks.model or {} }):find(function(check)
      return check.ok == false
    end)
    if not missing then
      proceed()
    elseif download == "never" then
      notify(missing.message, vim.log.levels.ERROR)
    else
      ask("To fill blanks, Lacuna may have to download its model once", { "Download" }, proceed)
    end
  end)
end

---@param stem string The document's path without its ending.
---@param replace? boolean
---@param proceed fun(output: string)
local function choose_output(stem, replace, proceed)
  local output = stem .. "-filled.docx"
  if replace or not vim.uv.fs_lstat(output) then
    return proceed(output)
  end
  ask(short(output) .. " exists", { "Keep both", "Replace" }, function(answer)
    local number = 1
    while answer == "Keep both" and vim.uv.fs_lstat(output) do
      number = number + 1
      output = ("%s-filled-%d.docx"):format(stem, number)
    end
    proceed(output)
  end)
end

---@param blanks lacuna.WordBlank[]
---@param output string
---@param report string
local function show(blanks, output, report)
  local lines, filled = {}, 0
  for _, blank in ipairs(blanks) do
    local fill, name = blank.fills[1], blank.text == "" and "the blank" or blank.text
    filled = filled + (blank.left and 0 or 1)
    vim.list_extend(lines, {
      "",
      ("%s, paragraph %s: %s"):format(blank.part, blank.paragraph, blank.excerpt),
      fill and ("  filled: %s → %s (%s)"):format(name, fill.text, fill.source or fill.origin)
        or ("  %s: %s: %s"):format(blank.left and "left" or "filled", name, blank.left or "by the template's logic"),
    })
  end
  local summary = ("%s: filled %d of %d"):format(short(output), filled, #blanks)
  lines = vim.tbl_map(function(line)
    return (line:gsub("%c", " "))
  end, vim.list_extend({ summary, "Report: " .. report }, lines))
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
  vim.bo[buf].modifiable, vim.bo[buf].bufhidden, vim.bo[buf].modeline = false, "wipe", false
  vim.api.nvim_open_win(buf, true, { split = "below", win = -1 })
  notify(summary)
end

---@param file string
---@param options { replace?: boolean, tracked?: boolean }
function M.fill(file, options)
  if not file:lower():match("%.do[ct]x$") then
    return notify("name a .docx or .dotx file, as in :LacunaWord letter.docx", vim.log.levels.ERROR)
  end
  file = notes.absolute(file)

  ---@param output string
  local function run(output)
    local report = vim.fn.tempname() .. ".html"
    local args = vim.tbl_map(function(path)
      return "--notes=" .. short(path)
    end, notes.chosen())
    vim.list_extend(args, options.tracked and { "--track-changes" } or {})
    vim.list_extend(args, { "--output=" .. output, "--report=" .. report, "--", short(file) })
    notify("filling " .. short(file))
    cli.run("fill", args, function(result)
      show(result.blanks, output, report)
    end)
  end

  notes.ensure(function()
    save_notes(function()
      allow_download(function()
        choose_output(vim.fn.fnamemodify(file, ":r"), options.replace, run)
      end)
    end)
  end)
end

return M
