local M = {}

--- The knockon client of the current buffer, or else any, so that commands work from the quickfix window.
---@return vim.lsp.Client?
function M.client()
  return vim.lsp.get_clients({ name = 'knockon', bufnr = 0 })[1] or vim.lsp.get_clients({ name = 'knockon' })[1]
end

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify('knockon: ' .. message, level or vim.log.levels.INFO)
end

--- Runs one of the server's commands. A failure goes to on_error, or else is shown to the user.
---@param client vim.lsp.Client
---@param command string
---@param input table
---@param on_result fun(result: table)
---@param on_error? fun(message: string)
---@return integer? request
function M.execute(client, command, input, on_result, on_error)
  local params = { command = command, arguments = { next(input) and input or vim.empty_dict() } }
  local _, request = client:request('workspace/executeCommand', params, function(err, result)
    local message = err and err.message or result.error
    if not message then
      on_result(result)
    elseif on_error then
      on_error(message)
    else
      M.notify(message, vim.log.levels.ERROR)
    end
  end)
  return request
end

local shared_methods = { ['textDocument/references'] = true, ['textDocument/prepareCallHierarchy'] = true }

--- Neovim concatenates the answers of all servers, so each reference would be listed twice.
--- This makes the client offer references and call hierarchy only in buffers where no other does.
---@param client vim.lsp.Client
function M.yield_to_main_server(client)
  local supports_method = client.supports_method
  rawset(client, 'supports_method', function(self, method, bufnr)
    if shared_methods[method] then
      for _, other in ipairs(vim.lsp.get_clients({ bufnr = bufnr or 0 })) do
        if other.name ~= client.name and other:supports_method(method, bufnr) then
          return false
        end
      end
    end
    return supports_method(self, method, bufnr)
  end)
end

--- Text for 'statusline', such as "1 broken caller · since main". It is empty when nothing has changed.
---@return string
function M.statusline()
  local client = vim.lsp.get_clients({ name = 'knockon', bufnr = 0 })[1]
  return client and require('knockon.status').text(client) or ''
end

return M
