local M = {}

local health = vim.health

local function check_server()
  local cmd = vim.lsp.config.knockon.cmd
  if type(cmd) ~= 'table' then
    health.info('the server is started by a function of your own')
  elseif vim.fn.executable(cmd[1]) == 0 then
    health.error(cmd[1] .. ' was not found', {
      "Run `go install ./cmd/knockon` in a clone of knockon and put Go's bin folder on PATH.",
      "Or name the program: vim.lsp.config('knockon', { cmd = { '/path/to/knockon', 'lsp' } })",
    })
  else
    local version = vim.system({ cmd[1], 'version' }, { text = true }):wait()
    local report = version.code == 0 and health.ok or health.error
    report(vim.fn.exepath(cmd[1]) .. ': ' .. vim.trim(version.stdout .. version.stderr))
  end
end

local function check_clients()
  local clients = vim.lsp.get_clients({ name = 'knockon' })
  if #clients == 0 then
    health.warn('the server is not running', { "Call vim.lsp.enable('knockon') and open a source file." })
  end
  for _, client in ipairs(clients) do
    local response = client:request_sync('workspace/executeCommand', { command = 'knockon.status' }, 3000)
    local status = response and response.result
    if not status then
      health.warn(('no answer yet for %s; it may still be indexing'):format(client.root_dir))
    elseif status.error then
      health.error(status.error)
    else
      health.ok(('serving %s'):format(status.root))
      for _, warning in ipairs(status.warnings or {}) do
        health.warn(warning)
      end
    end
  end
end

function M.check()
  health.start('knockon')
  if vim.fn.has('nvim-0.11') == 0 then
    health.error('Neovim 0.11 or later is needed')
    return
  end
  if vim.fn.executable('git') == 0 then
    health.warn('git was not found, so changes cannot be found')
  end
  check_server()
  check_clients()
end

return M
