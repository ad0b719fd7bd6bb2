vim.api.nvim_create_user_command('Knockon', function(command)
  require('knockon.command').run(command.fargs)
end, {
  nargs = '*',
  desc = 'Show the knock-on effects of a change',
  complete = function(lead, line)
    return require('knockon.command').complete(lead, line)
  end,
})

-- An autocommand and not on_attach, which a user's own configuration would replace.
vim.api.nvim_create_autocmd('LspAttach', {
  group = vim.api.nvim_create_augroup('knockon', {}),
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'knockon' then
      require('knockon.lenses').attach(client, event.buf)
    end
  end,
})
