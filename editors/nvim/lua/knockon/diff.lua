-- Shows an edit beside the base's text, in a tab of its own.
local knockon = require('knockon')

local M = {}

---@class knockon.Comparison
---@field uri string
---@field title string
---@field base_file string
---@field base_text string
---@field removed boolean
---@field line integer
---@field base_line integer

---@param found knockon.Comparison
---@return integer
local function base_buffer(found)
  local bufnr = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(bufnr, 0, -1, false, vim.split(found.base_text:gsub('\r?\n$', ''), '\r?\n'))
  vim.api.nvim_buf_set_name(bufnr, ('knockon://%d/%s/%s'):format(bufnr, found.title, found.base_file))
  vim.bo[bufnr].bufhidden = 'wipe'
  vim.bo[bufnr].modifiable = false
  vim.bo[bufnr].filetype = vim.filetype.match({ filename = found.base_file }) or ''
  return bufnr
end

--- The change on the cursor's line of a review's quickfix list, if the cursor is there.
---@return string?
function M.change_in_quickfix()
  local item = vim.bo.buftype == 'quickfix' and vim.fn.getqflist()[vim.fn.line('.')]
  return item and type(item.user_data) == 'table' and item.user_data.knockon_change or nil
end

--- What is only at the base is shown alone.
---@param client vim.lsp.Client
---@param query knockon.Query
function M.show(client, query)
  knockon.execute(client, 'knockon.diff', query, function(found)
    vim.cmd('tab sbuffer ' .. base_buffer(found))
    vim.fn.cursor(found.base_line, 1)
    if not found.removed then
      vim.cmd.diffthis()
      local bufnr = vim.uri_to_bufnr(found.uri)
      vim.bo[bufnr].buflisted = true
      vim.cmd('vertical rightbelow sbuffer ' .. bufnr)
      vim.cmd.diffthis()
      vim.fn.cursor(found.line, 1)
    end
    vim.cmd('normal! zz')
  end)
end

return M
