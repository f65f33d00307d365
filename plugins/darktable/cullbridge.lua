--[[
  Cullbridge for darktable: stars, colour labels and groups from Cullbridge's cull.

  ADDITIONAL SOFTWARE NEEDED FOR THIS SCRIPT
  * Cullbridge

  USAGE
  * run "cullbridge plugin install darktable", which also adds the files that both editors' plugins share
  * restart darktable, and open the "cullbridge" panel on the right of the lighttable
  * assign keys under preferences > shortcuts > lua scripts
]]
local dt = require "darktable"

assert(dt.configuration.api_version_major >= 9, "the Cullbridge plugin needs darktable 4.2 or later")
-- On Windows, Lua would otherwise take names in the local code page, and darktable gives them in UTF-8.
if dt.configuration.running_os == "windows" then os.setlocale(".UTF-8", "ctype") end
package.path = package.path .. ";" .. dt.configuration.config_dir .. "/lua/cullbridge/lib/?.lua"

local Actions = require "cb_actions"
local collapsed = require "cb_collapsed"
local collection = require "cb_collection"
local editor = require "cb_darktable"
local panel = require "cb_panel"
local window = require "cb_window"

local START = "start_daemon"

local actions = Actions.new(editor)
local current -- stands for the running background task
local window_is_up

-- A call to darktable's window hangs it if that is not running yet. Up to 5.0 its own script has made one before ours
-- loads, and from 5.6 it says when the window runs. In between, we can only wait.
local function wait_for_window()
  if window_is_up then return end
  for _ = 1, window.version >= 907 and 300 or window.version >= 905 and 40 or 0 do
    if rawget(_G, "darktable_gui_safe") then break end
    dt.control.sleep(100)
  end
  window_is_up = true
  dt.preferences.register("cullbridge", START, "bool", "cullbridge: start with darktable",
    "start Cullbridge when darktable starts, so that watched folders are culled", true)
end

local function start()
  if current then return end
  local task = {}
  current = task
  panel.listen(actions)
  dt.register_event("cullbridge import", "post-import-image", function(_, image)
    local id = editor.welcome(image)
    if id then actions.catalog:welcome(id) end
  end)
  dt.register_event("cullbridge selection", "selection-changed", editor.selection_changed)
  dt.register_event("cullbridge hover", "mouse-over-image-changed", function(_, image)
    if image then editor.notice(image) end
    collapsed.point_at(image)
    panel.point_at(image)
  end)
  dt.control.dispatch(function()
    wait_for_window()
    if current ~= task or dt.control.ending then return end
    panel.show()
    collection.restore()
    actions:serve(dt.preferences.read("cullbridge", START, "bool"), function()
      if current ~= task or dt.control.ending then return false end
      panel.refresh()
    end)
  end)
end

local function stop()
  if not current then return end
  current = nil
  panel.hide()
  dt.destroy_event("cullbridge import", "post-import-image")
  dt.destroy_event("cullbridge selection", "selection-changed")
  dt.destroy_event("cullbridge hover", "mouse-over-image-changed")
end

start()

return {
  metadata = {
    name = "Cullbridge",
    purpose = "rate, label and group a shoot by Cullbridge's cull",
    author = "Cullbridge",
    help = "docs/darktable.md in Cullbridge's source",
  },
  destroy = stop,
  destroy_method = "hide", -- darktable cannot remove a panel
  restart = start,
  show = start,
}
