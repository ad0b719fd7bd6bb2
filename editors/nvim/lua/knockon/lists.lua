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

-- Runs commands one after another, each in a terminal of its own. A build that fails ends the row.
---@param commands { dir: string, argv: string[], prepares?: boolean }[]
---@param index integer
local function run_from(commands, index)
  local command = commands[index]
  if not command then
    return
  end
  ---@param status integer
  local function go_on(status)
    if status == 0 or not command.prepares then
      run_from(commands, index + 1)
    end
  end
  local program = command.argv[1]
  if program:find('/') and vim.fn.isabsolutepath(program) == 0 then
    program = vim.fs.joinpath(command.dir, program) -- Neovim would look for it in its own folder.
  end
  if vim.fn.executable(program) == 0 then
    knockon.notify(program .. (program:find('/') and ' cannot be run' or ' is not on PATH'), vim.log.levels.ERROR)
    go_on(1)
    return
  end
  vim.cmd('botright 15new')
  vim.fn.jobstart({ program, unpack(command.argv, 2) }, {
    cwd = command.dir,
    term = true,
    on_exit = vim.schedule_wrap(function(_, status)
      go_on(status)
    end),
  })
end

---@param client vim.lsp.Client
---@param query knockon.Query
function M.run_tests(client, query)
  knockon.execute(client, 'knockon.list', vim.tbl_extend('force', query, { list = 'tests' }), function(list)
    warn(list.warnings)
    if #list.commands == 0 then
      knockon.notify('no tests to run')
    end
    run_from(list.commands, 1)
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
