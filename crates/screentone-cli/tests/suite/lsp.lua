-- What a user does in Neovim. `lsp.rs` writes the files, and runs this after the manual's set-up.

local PATIENCE = 60000

local function await(what, is_done)
  assert(vim.wait(PATIENCE, is_done, 10), "never saw " .. what .. ": " .. vim.inspect(vim.diagnostic.get()))
end

local function edit(name)
  vim.cmd.edit({ vim.fn.fnameescape(name), magic = { file = false } })
  await("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
end

-- Waits until a buffer's diagnostics mark just these texts.
local function await_marks(buffer, expected)
  await(vim.inspect(expected), function()
    local marked = vim.tbl_map(function(found)
      return vim.api.nvim_buf_get_lines(buffer, found.lnum, found.lnum + 1, false)[1]:sub(found.col + 1, found.end_col)
    end, vim.diagnostic.get(buffer))
    return vim.deep_equal(marked, expected)
  end)
end

local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text) > 0, text)
end

local function ask(method)
  local client = vim.lsp.get_clients({ bufnr = 0 })[1]
  return client:request_sync(method, vim.lsp.util.make_position_params(0, "utf-16"), PATIENCE, 0).result
end

local function assert_hover(text, expected)
  go_to(text)
  local shown = ask("textDocument/hover").contents.value
  assert(shown:find(expected, 1, true), shown)
end

vim.o.hidden = true

edit("a.tone")
await_marks(0, { "mix" })
assert_hover("* 3", "`k * 3` is within [0, 6].")

edit("a.fs")
await_marks(0, { "oops" })
assert_hover("TIME", "It comes from ISF.")

edit("a.glsl")
local main = vim.api.nvim_get_current_buf()
vim.api.nvim_buf_set_lines(0, 3, 3, true, { "  /* é😀 */ c = vec4(smoothstep(0., 1., sha(p)));" })
await_marks(0, { "sha" })
assert_hover("smoothstep", "```glsl\nT smoothstep(T edge0, T edge1, T x)\n")

go_to("(p)")
local items = vim.tbl_filter(function(item) return item.label == "shade" end, ask("textDocument/completion"))
vim.lsp.util.apply_text_edits({ items[1].textEdit }, main, "utf-16")
assert(vim.fn.getline(4) == "  /* é😀 */ c = vec4(smoothstep(0., 1., shade(p)));", vim.fn.getline(4))
await_marks(0, {})
assert_hover("shade", "Halves.")

vim.lsp.buf.definition()
await("the include", function() return vim.fn.expand("%:t") == "common.glsl" end)
await("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
assert(vim.fn.expand("<cword>") == "shade" and vim.fn.line(".") == 2)

-- Neither file is saved, and the include has no entry.
vim.cmd("substitute/GAIN/GIAN/")
await_marks(0, { "GIAN" })
await_marks(main, { "my lib/common.glsl" })
vim.cmd("substitute/GIAN/GAIN/")
await_marks(0, {})
await_marks(main, {})

local status
vim.lsp.start({ cmd = { "screentone", "lsp" }, name = "second", on_exit = function(code) status = code end })
await("a second server", function() return #vim.lsp.get_clients({ name = "second" }) == 1 end)
vim.lsp.get_clients({ name = "second" })[1]:stop()
await("its exit", function() return status ~= nil end)
assert(status == 0, status)

io.stdout:write("done")
