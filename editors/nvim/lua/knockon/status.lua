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
  if analysis.summary.changed_files == 0 then
    return ''
  end
  return ('%s · since %s'):format(analysis.headline, analysis.base.name)
end

--- The base that the user chose for each root, and the client that knows it.
---@type table<string, { revision?: string, client_id: integer }>
local bases = {}

---@param client vim.lsp.Client
---@param revision? string
function M.remember_base(client, revision)
  bases[client.root_dir or ''] = { revision = revision, client_id = client.id }
end

--- Tells a restarted server what its predecessor was told.
---@param client vim.lsp.Client
local function restore_base(client)
  local base = bases[client.root_dir or '']
  if base and base.revision and base.client_id ~= client.id then
    base.client_id = client.id
    knockon.execute(client, 'knockon.setBase', { base = base.revision }, function() end)
  end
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
  restore_base(client)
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
