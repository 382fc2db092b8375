--- Notes, the list of blanks and Word documents.

local Editor = require("editor")

local FACTS = "city: Leeds\ncompany: Acme Ltd\nvenue: The Old Corn Exchange\ntopic: Safe Ladders"
local LISTED = "vim.tbl_map(function(it) return it.text end, vim.fn.getqflist())"
local WORD, FILLED = "-a $(b) & c.docx", "-a $(b) & c-filled.docx"
local TYPED = vim.fn.fnameescape(WORD)

return function(test)
  local nvim = Editor.start():setup()
  nvim:write("facts.yaml", FACTS)
  nvim:write("more/people.txt", "speaker: Imogen Hartley")

  local function xml_of(name)
    return vim.system({ "unzip", "-p", nvim.folder .. "/" .. name, "word/document.xml" }):wait().stdout
  end

  local function use_notes()
    nvim:press("<Esc>:only<CR>:LacunaNotes! facts.yaml more<CR>")
  end

  test("a Word document is filled from notes that are asked for, and its blanks are listed", function()
    local paragraph = "We hire [Company] from [Start Date]."
    assert(vim.system({ "tests/editors/make-docx", nvim.folder .. "/" .. WORD, paragraph }):wait().code == 0)
    nvim:press(":LacunaWord " .. TYPED .. "<CR>")
    nvim:answer("facts.yaml")
    nvim:expect("vim.fn.getline(1)", FILLED .. ": filled 1 of 2")
    nvim:expect("vim.fn.getline(4, 7)", {
      "document, paragraph 1: " .. paragraph,
      "  filled: [Company] → Acme Ltd (facts.yaml:2)",
      "",
      "document, paragraph 1: " .. paragraph,
    })
    nvim:expect("vim.startswith(vim.fn.getline(8), '  left: [Start Date]: not found in the notes')", true)
    nvim:expect("vim.fn.filereadable(vim.fn.getline(2):match('^Report: (.*)'))", 1)
    assert(xml_of(FILLED):find("Acme Ltd") and not xml_of(WORD):find("Acme Ltd"))
  end)

  test("a Word result is replaced only on request, and a damaged document is reported", function()
    local earlier = nvim:write(FILLED, "mine")
    nvim:press(":LacunaWord --track-changes " .. TYPED .. "<CR>")
    nvim:choose("Keep both")
    nvim:expect_told("filled-2.docx: filled")
    assert(vim.fn.readfile(earlier)[1] == "mine" and xml_of((FILLED:gsub("%.docx", "-2.docx"))):find("<w:ins "))
    nvim:lua("_G.told = {}")
    nvim:press(":LacunaWord " .. TYPED .. "<CR>")
    nvim:choose("Replace")
    nvim:expect_told("filled.docx: filled")
    assert(xml_of(FILLED):find("Acme Ltd"))
    nvim:write("broken.docx", "not a zip")
    nvim:press(":LacunaWord broken.docx<CR>")
    nvim:expect_told("cannot read broken.docx")
  end)

  test("a second choice of notes adds to the first, and every preview of a line is whole", function()
    nvim:press(":only<CR>:LacunaNotes! facts.yaml<CR>")
    nvim:open("[Venue] [Speaker] [Topic] [Company]", 4)
    nvim:press(":LacunaNotes more<CR>")
    nvim:expect_told("notes from facts.yaml, more")
    nvim:expect_shown("lacuna", { "The Old Corn Exchange", "Imogen Hartley", "Safe Ladders", "Acme Ltd" })
  end)

  test("the picker lists a known value once and without guesses, and can fill one copy", function()
    use_notes()
    nvim:open("We hire [Company] today.\n\nWe pay [Company] monthly.", 2)
    nvim:press("]_:LacunaPick<CR>")
    nvim:expect("menu", {
      prompt = "Replace [Company] in all 2 places",
      labels = { "Acme Ltd  (from facts.yaml:2)", "Type a value…", "Only in this place…" },
    })
    nvim:choose("Only in this place…")
    nvim:choose("Acme Ltd  (from facts.yaml:2)")
    nvim:expect_text("We hire Acme Ltd today.\n\nWe pay [Company] monthly.")
  end)

  test("Typst is filled, and its comments are not", function()
    use_notes()
    nvim:open("// [Topic]\nWe hire [Company] today.", 1, ".typ")
    nvim:press("]_<Tab>")
    nvim:expect_text("// [Topic]\nWe hire Acme Ltd today.")
  end)

  test("the room after a label and an empty cell are marked, reached and filled", function()
    local rest = "\nColour: red\n\n| Field | Value |\n|---|---|\n| Locker | %s |\n| Desk |  |"
    use_notes()
    for _, mode in ipairs({ "", "A" }) do
      nvim:open("Company:\nPhone:" .. rest:format(""), 4)
      nvim:expect_shown("lacuna", { "Acme Ltd", "", "", "" })
      for _, step in ipairs({ { "]_", 1, 7 }, { "]_", 2, 5 }, { "]_", 7, 11 }, { "2[_", 1, 7 } }) do
        nvim:press(step[1])
        nvim:expect_cursor(step[2], step[3])
      end
      nvim:press(mode .. "<Tab>")
      nvim:expect_cursor(2, 5 + #mode)
      nvim:press("<Tab>")
      nvim:choose("Type a value…")
      nvim:answer("555 0142")
      nvim:expect_cursor(7, 11)
      nvim:press("<Tab>")
      nvim:choose("Type a value…")
      nvim:answer("12")
      nvim:expect_text("Company: Acme Ltd\nPhone: 555 0142" .. rest:format("12"))
    end
  end)

  test("the source of a blank and of its fill is one key away", function()
    use_notes()
    nvim:open("We hire [Company] today.", 1)
    local place = "{ vim.fn.expand('%:t'), vim.fn.line('.') }"
    nvim:expect_shown("lacuna", { "Acme Ltd" })
    nvim:press("]_:LacunaSource<CR>")
    nvim:expect(place, { "facts.yaml", 2 })
    nvim:press("<C-^><Tab>")
    nvim:expect_text("We hire Acme Ltd today.")
    nvim:press("b<C-]>")
    nvim:expect(place, { "facts.yaml", 2 })
  end)

  test(":LacunaBlanks has each value, source and state, also after filling the document", function()
    use_notes()
    nvim:open("[Speaker] visits [Company].\n\nSignature: ________\n\nSigned: ________", 4)
    local function listed(state)
      return {
        state .. ": [Speaker] → Imogen Hartley (more/people.txt:1)",
        state .. ": [Company] → Acme Ltd (facts.yaml:2)",
        "left: Signature: ________: it is a line to sign on",
        "left: Signed: ________: it is a line to sign on",
      }
    end
    nvim:press(":LacunaBlanks<CR>")
    nvim:expect(LISTED, listed("ready"))
    nvim:press("3G<CR>")
    nvim:expect_cursor(3, 11)
    nvim:press(":LacunaFillAll<CR>")
    nvim:expect_told("Signature: ________, Signed: ________ (it is a line to sign on)")
    nvim:expect(LISTED, listed("filled"))
  end)

  test(":LacunaPut puts the words selected in the notes in the current blank and its copies", function()
    use_notes()
    nvim:open("Meet in [Room Number].\n\nShow [Badge Number] here.\n\nKeep [Badge Number].", 3)
    local template = ("vim.fn.getbufline(%d, 1, '$')"):format(nvim:lua("return vim.fn.bufnr()"))
    nvim:press("2]_:edit " .. nvim:write("jotted.log", "zz\nit is B-7741 now\nin the Café") .. "<CR>")
    nvim:press("jfBvE:LacunaPut<CR>")
    nvim:expect(template, { "Meet in [Room Number].", "", "Show B-7741 here.", "", "Keep B-7741." })
    nvim:press("j$viw:LacunaPut<CR>")
    nvim:expect(template .. "[1]", "Meet in Café.")
    nvim:press("<C-w>w:LacunaBlanks<CR>")
    nvim:expect(("(%s[2] or ''):match('^filled: .Badge Number. → B.7741 .*jotted.log:2') ~= nil"):format(LISTED), true)
    nvim:press(":cclose<CR>")
  end)

  test("unsaved notes count, in YAML too, and saving keeps the other previews", function()
    use_notes()
    nvim:open("[Speaker] visits [City].\n\nThank you very ___.", 3)
    nvim:expect_shown("lacuna", { "Imogen Hartley", "Leeds", "much" })
    nvim:press(":split more/people.txt<CR>A North<Esc>:hide edit facts.yaml<CR>ggA North<Esc>:hide<CR>")
    nvim:expect_shown("lacuna", { "Imogen Hartley North", "Leeds North", "much" })
    nvim:press(":bdelete! facts.yaml<CR>")
    nvim:expect_shown("lacuna", { "Imogen Hartley North", "Leeds", "much" })
    nvim:press(":split more/people.txt<CR>:write<CR>:close<CR>]_")
    nvim:expect("vim.fn.col('.')", 18)
    local previews = "#vim.api.nvim_buf_get_extmarks(0, require('lacuna.marks').namespace, 0, -1, {type = 'virt_text'})"
    assert(nvim:lua("return " .. previews) == 3, "a save cleared previews")
    nvim:press("[_<Tab>")
    nvim:expect("vim.fn.getline(1)", "Imogen Hartley North visits [City].")
  end)

  test("a renamed notes file is given as the reason, and nothing raised an error", function()
    use_notes()
    nvim:open("We hire [Company].", 1)
    assert(os.rename(nvim.folder .. "/facts.yaml", nvim.folder .. "/other.yaml"))
    nvim:press(":LacunaFillAll<CR>")
    nvim:expect_told("[Company] (cannot read")
    nvim:expect("vim.v.errmsg", "")
  end)
  nvim:stop()
end
