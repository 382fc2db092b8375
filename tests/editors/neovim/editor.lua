--- A second Neovim, driven by key presses as a user would.

local Editor = {}
Editor.__index = Editor

--- Only a hang takes this long, however busy the machine is.
local HANG_MS = tonumber(vim.env.HANG_MS) or 120000

Editor.root = vim.fn.getcwd()

--- Starts Neovim in a new folder. `env` adds to its environment.
function Editor.start(env)
  local folder = vim.fn.tempname()
  vim.fn.mkdir(folder, "p")
  local home = { XDG_DATA_HOME = folder, XDG_STATE_HOME = folder, XDG_CONFIG_HOME = folder }
  local channel = vim.fn.jobstart({ vim.v.progpath, "--clean", "-n", "--embed", "--headless" }, {
    rpc = true,
    cwd = folder,
    env = vim.tbl_extend("force", home, env or {}),
  })
  local self = setmetatable({ channel = channel, folder = folder, files = 0 }, Editor)
  self:lua([[
    vim.o.more, vim.o.cmdheight = false, 10
    _G.told = {}
    vim.notify = function(message) table.insert(told, message) end
    vim.ui.select = function(items, options, choose)
      _G.menu = { prompt = options.prompt, labels = vim.tbl_map(options.format_item or tostring, items) }
      _G.choose = function(index) choose(items[index], index) end
    end
    vim.ui.input = function(options, answer) _G.question, _G.answer = options.prompt, answer end
  ]])
  return self
end

--- Adds the plugin and sets it up, with options written in Lua.
function Editor:setup(options)
  self:lua("vim.opt.runtimepath:append(...)", Editor.root .. "/editors/neovim")
  self:lua(("require('lacuna').setup(%s)"):format(options or "{ cmd = { vim.env.LACUNA, 'lsp' } }"))
  return self
end

function Editor:stop()
  vim.fn.jobstop(self.channel)
  vim.fn.jobwait({ self.channel })
end

function Editor:lua(code, ...)
  return vim.rpcrequest(self.channel, "nvim_exec_lua", code, { ... })
end

function Editor:press(keys)
  vim.rpcrequest(self.channel, "nvim_input", keys)
end

function Editor:write(name, text)
  vim.fn.mkdir(vim.fs.dirname(self.folder .. "/" .. name), "p")
  vim.fn.writefile(vim.split(text, "\n"), self.folder .. "/" .. name)
  return self.folder .. "/" .. name
end

--- Waits until a Lua expression has a value.
function Editor:expect(expression, wanted)
  local got
  local reached = vim.wait(HANG_MS, function()
    got = self:lua("return " .. expression)
    return vim.deep_equal(got, wanted)
  end, 20)
  if not reached then
    local state = self:lua("return { told = told, error = vim.v.errmsg, text = vim.fn.getline(1, '$') }")
    error(("%s is %s, not %s\n%s"):format(expression, vim.inspect(got), vim.inspect(wanted), vim.inspect(state)), 0)
  end
end

function Editor:expect_text(text)
  self:expect("vim.fn.getline(1, '$')", vim.split(text, "\n"))
end

function Editor:expect_told(part)
  self:expect(("table.concat(told, ' '):find(%q, 1, true) ~= nil"):format(part), true)
end

--- Waits for the virtual text of a namespace.
function Editor:expect_shown(namespace, texts)
  local shown = [[vim.iter(vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace(%q), 0, -1, {details = true}))
    :map(function(mark) return mark[4].virt_text and vim.trim(vim.iter(mark[4].virt_text):last()[1]) end):totable()]]
  self:expect(shown:format(namespace), texts)
end

function Editor:expect_cursor(row, col)
  self:expect("vim.api.nvim_win_get_cursor(0)", { row, col })
end

--- Waits for a menu with this entry, and chooses it.
function Editor:choose(label)
  self:expect(("menu ~= nil and vim.list_contains(menu.labels, %q)"):format(label), true)
  self:lua("local index = vim.fn.index(menu.labels, ...) + 1; _G.menu = nil; choose(index)", label)
end

--- Waits for a question, and answers it.
function Editor:answer(text)
  self:expect("question ~= nil", true)
  self:lua("_G.question = nil; answer(...)", text)
end

--- Edits a new file, by default Markdown, and waits until its blanks are marked.
function Editor:open(text, blanks, ending)
  self.files = self.files + 1
  local name = self.files .. (ending or ".md")
  self:press("<Esc>:edit! " .. self:write(name, text) .. "<CR>")
  self:expect("vim.fn.expand('%:t')", name)
  self:lua("_G.told, _G.menu = {}, nil")
  self:expect("vim.b.lacuna_blanks", blanks or vim.NIL)
end

return Editor
