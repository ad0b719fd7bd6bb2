local knockon = require('knockon')
local lenses = require('knockon.lenses')
local lists = require('knockon.lists')
local status = require('knockon.status')

---@type vim.lsp.Config
return {
  cmd = { 'knockon', 'lsp' },
  filetypes = {
    'go', 'python', 'typescript', 'typescriptreact', 'javascript', 'javascriptreact', 'java', 'rust',
    'c', 'cpp', 'cs', 'kotlin', 'scala', 'ruby', 'php', 'swift', 'vue', 'svelte',
  },
  root_markers = { '.git', '.knockon.toml' },
  capabilities = {
    workspace = { codeLens = { refreshSupport = true } },
    experimental = { knockonState = true },
  },
  commands = {
    ['knockon.show'] = lists.on_show,
    ['knockon.runTests'] = lists.on_run_tests,
  },
  handlers = {
    ['workspace/codeLens/refresh'] = lenses.on_refresh,
    ['knockon/state'] = status.on_state,
  },
  -- The server needs the settings before its first answer, not just after it.
  before_init = function(params, config)
    params.initializationOptions = config.init_options or vim.tbl_get(config, 'settings', 'knockon')
  end,
  on_init = knockon.yield_to_main_server,
}
