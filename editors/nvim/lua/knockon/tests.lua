-- Runs tests. The server starts the runners and reads their output, and failures go to the quickfix list.
local knockon = require('knockon')
local lists = require('knockon.lists')

local M = {}

--- The terminal that shows each run's output, by the run's token.
---@type table<string, integer>
local channels = {}

--- The latest run.
---@type { bufnr?: integer, stop?: fun() }
local latest = {}

--- Opens a window for the output in place of the last run's, without taking the cursor there.
---@return integer channel
local function open_output()
  if latest.bufnr and vim.api.nvim_buf_is_valid(latest.bufnr) then
    vim.api.nvim_buf_delete(latest.bufnr, { force = true })
  end
  latest.bufnr = vim.api.nvim_create_buf(false, true)
  local window = vim.api.nvim_open_win(latest.bufnr, false, { split = 'below', win = -1, height = 12 })
  local channel = vim.api.nvim_open_term(latest.bufnr, {})
  vim.api.nvim_win_set_cursor(window, { vim.api.nvim_buf_line_count(latest.bufnr), 0 }) -- To follow the output.
  return channel
end

---@param token string
---@param text string
local function print_output(token, text)
  if channels[token] then
    pcall(vim.api.nvim_chan_send, channels[token], (text:gsub('\r?\n', '\r\n'))) -- The user may have closed it.
  end
end

---@type lsp.Handler
function M.on_output(_, params)
  print_output(params.token, params.text)
end

---@param report { passed: boolean, summary: string, warnings: string[], results: table[] }
local function present(report)
  lists.warn(report.warnings)
  local items = {}
  for _, result in ipairs(report.results) do
    if result.state == 'failed' then
      table.insert(items, {
        filename = result.uri and vim.uri_to_fname(result.uri),
        lnum = result.range and result.range.start.line + 1,
        type = 'E',
        text = result.name .. ': ' .. (result.reason or 'failed'),
      })
    end
  end
  -- A run that passes still replaces the failures of the one before.
  local replaces = vim.startswith(vim.fn.getqflist({ title = true }).title, 'Tests: ')
  if #items > 0 or replaces then
    vim.fn.setqflist({}, replaces and 'r' or ' ', { title = 'Tests: ' .. report.summary, items = items })
    vim.cmd(#items > 0 and 'botright copen' or 'cclose')
  end
  knockon.notify(report.summary, report.passed and vim.log.levels.INFO or vim.log.levels.ERROR)
end

--- Stops the run that is under way, if there is one.
function M.stop()
  if latest.stop then
    latest.stop()
  end
end

--- A new run stops the one before it.
---@param client vim.lsp.Client
---@param query knockon.Query
function M.run(client, query)
  M.stop()
  local token = tostring(vim.uv.hrtime())
  channels = { [token] = open_output() }
  local input = vim.tbl_extend('force', query, { list = 'tests', token = token })
  local request = knockon.execute(client, 'knockon.test', input, function(report)
    if channels[token] then
      latest.stop = nil
      print_output(token, report.summary .. '\n')
      present(report)
    end
  end)
  latest.stop = function()
    latest.stop, channels = nil, {}
    if request then
      client:cancel_request(request)
    end
  end
end

return M
