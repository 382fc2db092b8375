--- The first download, from a host on this machine, and a server that crashes. The model is a tiny one.

local Editor = require("editor")

local MODEL = "tests/fixtures/v1/archive.zip"

--- Answers every request with the model.
local function start_host()
  local file = assert(io.open(MODEL, "rb"))
  local body = file:read("*a")
  file:close()
  local host = { socket = assert(vim.uv.new_tcp()), downloads = 0 }
  assert(host.socket:bind("127.0.0.1", 0))
  host.socket:listen(8, function()
    local peer = assert(vim.uv.new_tcp())
    host.socket:accept(peer)
    peer:read_start(function()
      peer:read_stop()
      host.downloads = host.downloads + 1
      local head = ("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: %d\r\n\r\n"):format(#body)
      peer:write(head .. body, function()
        peer:close()
      end)
    end)
  end)
  local sha256 = vim.system({ "sha256sum", MODEL }):wait().stdout:match("%x+")
  host.url = ("http://127.0.0.1:%d/tiny.zip#sha256=%s"):format(host.socket:getsockname().port, sha256)
  return host
end

return function(test)
  local host, nvim = start_host(), Editor.start()
  local program = nvim.folder .. "/lacuna"
  assert(vim.uv.fs_symlink(Editor.root .. "/tests/editors/fresh-server", program))
  nvim:write("facts.yaml", "city: Leeds")
  nvim:setup(("{ cmd = { %q, 'lsp' }, settings = { model = %q, notes = { 'facts.yaml' } } }"):format(program, host.url))

  local function expect_ready()
    nvim:expect("require('lacuna').status():match('^1 blank, tiny on') ~= nil", true)
  end

  --- Kills the server, and waits for another or for the plugin to give up.
  local function crash()
    local pid = vim.fn.readfile(nvim.folder .. "/pid")[1]
    vim.uv.kill(tonumber(pid), "sigkill")
    local replaced = "vim.fn.readfile('pid')[1] ~= %q or require('lacuna.client').status.state == 'stopped'"
    nvim:expect(replaced:format(pid), true)
  end

  test("nothing is downloaded until the user agrees, and then blanks are filled", function()
    nvim:lua("vim.cmd.edit(...)", nvim:write("first.md", "They also have ___ which is really good."))
    nvim:choose("Not now")
    nvim:expect_told("cannot be filled")
    nvim:press(":LacunaWord letter.docx<CR>")
    nvim:expect("menu and menu.labels", { "Download", "Cancel" })
    nvim:choose("Cancel")
    assert(host.downloads == 0)
    nvim:press(":LacunaLoad<CR>")
    nvim:choose("Download")
    expect_ready()
    nvim:press("]_:LacunaFill<CR>")
    nvim:expect("vim.b.lacuna_blanks", 0)
    assert(host.downloads == 1)
  end)

  test("a crashed server comes back, and knows the unsaved notes", function()
    nvim:press(":edit facts.yaml<CR>A North")
    nvim:open("We visit [City].", 1)
    nvim:expect_shown("lacuna", { "Leeds North" })
    crash()
    expect_ready()
    nvim:expect_shown("lacuna", { "Leeds North" })
    nvim:press("]_<Tab>")
    nvim:expect_text("We visit Leeds North.")
  end)

  test("a server that keeps crashing is reported, and :LacunaLoad starts it again", function()
    nvim:open("We visit [City].", 1)
    while nvim:lua("return require('lacuna.client').status.state") ~= "stopped" do
      expect_ready()
      crash()
    end
    nvim:expect_told("keeps crashing")
    nvim:press(":LacunaLoad<CR>")
    expect_ready()
  end)
  nvim:stop()
  host.socket:close()
end
