--- Tells the user something, under the plugin's name.

---@param message string
---@param level? integer
return function(message, level)
  vim.notify("Lacuna: " .. message, level or vim.log.levels.INFO)
end
