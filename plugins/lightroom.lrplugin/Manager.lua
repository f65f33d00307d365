-- The plugin's section in the Plug-in Manager.
local LrPrefs = import "LrPrefs"
local LrView = import "LrView"
local commands = require "cb_commands"

local function sections(f, properties)
  properties.status = "Looking for Cullbridge..."
  commands.run("describe", properties)
  local function button(title, command)
    return f:push_button { title = title, action = function() commands.run(command, properties) end }
  end
  local status = { key = "status", object = properties }
  return { {
    title = "Cullbridge",
    synopsis = LrView.bind(status),
    f:static_text { title = LrView.bind(status), fill_horizontal = 1, height_in_lines = 2 },
    f:row {
      button("Start Cullbridge", "launch"), button("Open Review Page", "review"), button("Watch Folders...", "watch"),
    },
    f:checkbox {
      title = "Start Cullbridge with Lightroom",
      value = LrView.bind { key = "start_daemon", object = LrPrefs.prefsForPlugin() },
    },
    f:static_text {
      title = "Lightroom lets a plug-in stack photos only as it imports them, so Import and Cull makes real stacks.\n"
        .. "For photos already in the catalog, use the collection Best of Each Stack, or Select This Photo's Stack.",
      height_in_lines = 2,
    },
  } }
end

return { sectionsForTopOfDialog = sections }
