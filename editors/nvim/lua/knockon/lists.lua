-- Puts the server's lists in the quickfix window, and runs the tests that it selects.
local knockon = require('knockon')

local M = {}

---@class knockon.Query
---@field list? 'review'|'callers'|'dependents'|'impacted'|'tests'
---@field uri? string
---@field position? lsp.Position
---@field symbol? string

---@param warnings string[]
local function warn(warnings)
  for _, warning in ipairs(warnings) do
    knockon.notify(warning, vim.log.levels.WARN)
  end
end

---@param client vim.lsp.Client
---@param query knockon.Query
function M.show(client, query)
  knockon.execute(client, 'knockon.list', query, function(list)
    warn(list.warnings)
    if #list.entries == 0 then
      knockon.notify(list.title .. ': none')
      return
    end
    -- Entries are locations with a label. The items come back sorted by file, and the server's order matters.
    local item_of = {}
    for _, item in ipairs(vim.lsp.util.locations_to_items(list.entries, client.offset_encoding)) do
      item_of[item.user_data] = item
    end
    local items = vim.tbl_map(function(entry)
      local item = item_of[entry]
      return { filename = item.filename, lnum = item.lnum, col = item.col, text = entry.label }
    end, list.entries)
    vim.fn.setqflist({}, ' ', { title = list.title, items = items })
    vim.cmd('botright copen')
  end)
end

---@param client vim.lsp.Client
---@param query knockon.Query
function M.run_tests(client, query)
  knockon.execute(client, 'knockon.list', vim.tbl_extend('force', query, { list = 'tests' }), function(list)
    warn(list.warnings)
    if #list.commands == 0 then
      knockon.notify('no tests to run')
    end
    for _, command in ipairs(list.commands) do
      if vim.fn.executable(command.argv[1]) == 0 and not command.argv[1]:find('/') then
        knockon.notify(command.argv[1] .. ' is not on PATH', vim.log.levels.ERROR)
      else
        vim.cmd('botright 15new')
        vim.fn.jobstart(command.argv, { cwd = command.dir, term = true })
      end
    end
  end)
end

---@param action fun(client: vim.lsp.Client, query: knockon.Query)
---@return fun(command: lsp.Command, context: table)
local function lens_handler(action)
  return function(command, context)
    action(assert(vim.lsp.get_client_by_id(context.client_id)), command.arguments[1] --[[@as knockon.Query]])
  end
end

M.on_show = lens_handler(M.show)
M.on_run_tests = lens_handler(M.run_tests)

return M
