-- Keeps the one-line summary of each client's change current.
local knockon = require('knockon')

local M = {}

---@type table<integer, string>
local summaries = {}

--- Counts each client's notifications, so that a burst of them costs one analysis.
---@type table<integer, integer>
local generations = {}

---@param client vim.lsp.Client
---@param text string
local function set(client, text)
  summaries[client.id] = text
  vim.api.nvim_exec_autocmds('User', { pattern = 'KnockonStatus', modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

---@param analysis table
---@return string
local function summarize(analysis)
  ---@param list string
  ---@return integer
  local function count(list)
    return vim.tbl_get(analysis, 'totals', list) or #analysis[list]
  end
  if count('changed') == 0 then
    return ''
  end
  local parts = { ('risk %.2f'):format(analysis.risk_score) }
  if count('test_gaps') > 0 then
    table.insert(parts, count('test_gaps') == 1 and '1 gap' or count('test_gaps') .. ' gaps')
  end
  if count('broken_callers') > 0 then
    table.insert(parts, count('broken_callers') .. ' broken')
  end
  return table.concat(parts, ' · ')
end

---@type lsp.Handler
function M.on_state(_, params, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local generation = (generations[client.id] or 0) + 1
  generations[client.id] = generation
  if params.state ~= 'ready' then
    set(client, params.state == 'indexing' and 'indexing' or 'knockon ' .. params.state)
    return
  end
  vim.defer_fn(function()
    if generations[client.id] ~= generation or client:is_stopped() then
      return
    end
    knockon.execute(client, 'knockon.changeAnalysis', { root = params.root, limit = 1 }, function(analysis)
      set(client, summarize(analysis))
    end, function()
      set(client, '')
    end)
  end, 150)
end

---@param client vim.lsp.Client
---@return string
function M.text(client)
  return summaries[client.id] or ''
end

return M
