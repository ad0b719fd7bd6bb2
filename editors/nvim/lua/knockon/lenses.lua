-- Turns code lenses on and keeps them fresh. Neovim 0.11 must be asked for each refresh; 0.12 follows
-- edits by itself but, once a buffer has been edited, ignores the server's requests to refresh it.
local M = {}

local codelens = vim.lsp.codelens
local follows_edits = vim.fn.has('nvim-0.12') == 1

---@param lenses lsp.CodeLens[]
---@return string[]
local function fingerprint(lenses)
  local lines = vim.tbl_map(function(lens)
    return lens.range.start.line .. ' ' .. lens.command.title
  end, lenses)
  table.sort(lines)
  return lines
end

--- Restarting is the only way to make 0.12 ask again. It flickers, so it is done only if the lenses differ.
---@param client vim.lsp.Client
---@param bufnr integer
local function restart_if_stale(client, bufnr)
  local params = { textDocument = vim.lsp.util.make_text_document_params(bufnr) }
  client:request('textDocument/codeLens', params, function(_, fresh)
    if not fresh or not vim.api.nvim_buf_is_loaded(bufnr) or not codelens.is_enabled({ bufnr = bufnr }) then
      return
    end
    local shown = vim.tbl_map(function(entry)
      return entry.lens
    end, codelens.get({ bufnr = bufnr, client_id = client.id }))
    if not vim.deep_equal(fingerprint(shown), fingerprint(fresh)) then
      codelens.enable(false, { bufnr = bufnr })
      codelens.enable(true, { bufnr = bufnr })
    end
  end, bufnr)
end

--- 0.11's own refresh drops a request while another is under way, which would lose the newest lenses.
---@param client vim.lsp.Client
---@param bufnr integer
local function request(client, bufnr)
  local params = { textDocument = vim.lsp.util.make_text_document_params(bufnr) }
  ---@diagnostic disable-next-line: deprecated
  client:request('textDocument/codeLens', params, codelens.on_codelens, bufnr)
end

---@param client vim.lsp.Client
---@param bufnr integer
function M.attach(client, bufnr)
  if not client:supports_method('textDocument/codeLens', bufnr) then
    return
  end
  if follows_edits then
    codelens.enable(true, { bufnr = bufnr })
  else
    request(client, bufnr)
  end
end

---@type lsp.Handler
function M.on_refresh(_, _, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local refresh = follows_edits and restart_if_stale or request
  for bufnr in pairs(client.attached_buffers) do
    refresh(client, bufnr)
  end
  return vim.NIL
end

return M
