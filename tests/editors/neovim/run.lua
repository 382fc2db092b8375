--- Runs the Neovim tests, or with an argument those whose names hold it. Start at the repository's root.

package.path = "tests/editors/neovim/?.lua;" .. package.path

local passed, failed = 0, 0

local function test(name, body)
  if not name:find(arg[1] or "", 1, true) then
    return
  end
  local ok, why = pcall(body)
  io.write(("%s Neovim %s: %s\n"):format(ok and "ok    " or "FAILED", tostring(vim.version()), name))
  io.write(ok and "" or why .. "\n")
  io.flush()
  passed, failed = passed + (ok and 1 or 0), failed + (ok and 0 or 1)
end

require("filling")(test)
require("sources")(test)
require("server")(test)
require("installing")(test)
io.write(("%d passed, %d failed\n"):format(passed, failed))
vim.cmd.cquit({ count = failed == 0 and 0 or 1 })
