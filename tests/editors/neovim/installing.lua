--- Getting the plugin and the server, by the snippets in docs/editors.md.

local Editor = require("editor")

local NO_MODEL = "{ settings = { model = './none' } }"

--- The Lua block of the manual that holds `part`.
local function snippet(part, checkout)
  for block in table.concat(vim.fn.readfile("docs/editors.md"), "\n"):gmatch("```lua\n(.-)```") do
    if block:find(part, 1, true) then
      return (block:gsub("/path/to/lacuna", checkout))
    end
  end
  error("docs/editors.md has no snippet with " .. part)
end

local function with_server_on_path()
  return Editor.start({ PATH = vim.fs.dirname(vim.env.LACUNA) .. ":" .. vim.env.PATH })
end

return function(test)
  test("a missing server is built on request, and then used", function()
    local bin = vim.fn.tempname()
    vim.fn.mkdir(bin)
    -- Stands in for minutes of compiling: puts the built server under `--root`, the last argument.
    local cargo = 'test -f Cargo.toml && for root; do :; done && mkdir -p "$root/bin" && ln -s "$LACUNA" "$root/bin/"'
    vim.fn.writefile({ "#!/bin/sh", "PATH=/usr/bin:/bin", cargo }, bin .. "/cargo")
    vim.fn.setfperm(bin .. "/cargo", "rwx------")
    local nvim = Editor.start({ PATH = bin, CARGO_HOME = bin }):setup(NO_MODEL)
    nvim:lua("vim.cmd.edit(...)", nvim:write("letter.md", "It is ___."))
    nvim:expect("menu and menu.labels", { "Build it", "Not now" })
    nvim:lua("choose(1)")
    nvim:expect("vim.b.lacuna_blanks", 1)
    nvim:expect_told("cannot be filled")
    nvim:stop()
  end)

  test("a wrong option is named", function()
    local nvim = Editor.start()
    local ok, why = pcall(nvim.setup, nvim, "{ preview = false }")
    assert(not ok and why:find("unknown option `preview`", 1, true), why)
    nvim:stop()
  end)

  test("the lazy.nvim spec names a folder that is a whole plugin", function()
    local nvim = with_server_on_path()
    local spec = assert(loadstring("return " .. snippet("main =", Editor.root)))()
    nvim:lua("local spec = ... vim.opt.runtimepath:append(spec.dir) require(spec.main).setup(spec.opts)", spec)
    nvim:open("It is ___.", 1)
    nvim:stop()
  end)

  if vim.pack then
    test("the vim.pack snippet installs the plugin", function()
      local nvim = with_server_on_path()
      local checkout = nvim.folder .. "/lacuna"
      local script = [[mkdir -p "$1/editors" && cp -r editors/neovim "$1/editors" && cd "$1" && git init -q &&
        git add . && git -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false commit -qm plugin]]
      assert(vim.system({ "sh", "-c", script, "sh", checkout }):wait().code == 0)
      nvim:lua("vim.fn.confirm = function() return 1 end; vim.opt.packpath:append(vim.fn.stdpath('data') .. '/site')")
      nvim:lua(snippet("vim.pack", checkout))
      nvim:open("It is ___.", 1)
      nvim:lua("vim.cmd.help('lacuna-setup')")
      nvim:expect("vim.fn.expand('%:t')", "lacuna.txt")
      nvim:stop()
    end)
  end
end
