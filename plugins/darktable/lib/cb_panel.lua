-- The lighttable panel and the shortcuts.
local dt = require "darktable"
local editor = require "cb_darktable"
local json = require "cb_json"
local memory = require "cb_memory"

local panel = {}

local MAX_FOLDERS = 30
local WIDTH = 40 -- characters; darktable's labels do not wrap

local actions, installed, visible, pointed
local about, status, choice -- widgets, which cannot be made before the window runs
local folders, texts, film_count = {}, {}, nil

local function label(text)
  return dt.new_widget("label") { label = text, halign = "start", ellipsize = "end" }
end

local function set_text(widget, text)
  local lines = {}
  for paragraph in text:gmatch("[^\n]+") do
    local line
    for word in paragraph:gmatch("[^ ]+") do
      if line and #line + #word >= WIDTH then lines[#lines + 1], line = line, nil end
      line = line and line .. " " .. word or word
    end
    lines[#lines + 1] = line
  end
  text = table.concat(lines, "\n")
  if texts[widget] ~= text then widget.label, texts[widget] = text, text end
end

local function summary(image)
  local verdict = (json.decode(memory.get(image).text) or {}).verdict
  if not verdict then return "not culled" end
  local place = verdict.size > 1 and string.format(", %d of %d in its stack", verdict.rank, verdict.size) or ""
  return verdict.bucket .. ", score " .. verdict.score .. place .. "\n" .. verdict.reasons:gsub("; ", "\n")
end

local function describe()
  local image = pointed and dt.database.get_image(pointed) or editor.first_selected()
  set_text(about, image and image.filename .. "\n" .. summary(image) or "point at a photo to see its verdict")
end

function panel.point_at(image)
  pointed = image and image.id
  if installed then describe() end
end

-- The end of a path, which is the part that tells folders apart.
local function tail(path)
  return #path > WIDTH and "..." .. (path:match("[/\\].*", #path - WIDTH + 3) or path:match("[^/\\]*$")) or path
end

local function offer(folder)
  if folder and folder ~= "" and not folders[folder] then
    folders[#folders + 1], folders[folder] = folder, #folders + 1
    choice[#folders] = tail(folder)
  end
end

local function offer_film_rolls()
  if #dt.films == film_count then return end
  film_count = #dt.films
  for index = film_count, math.max(1, film_count - MAX_FOLDERS), -1 do
    local path = dt.films[index].path
    offer(path)
    offer(path:match("^(.*)[/\\]"))
  end
  if choice.selected == 0 and #folders > 0 then choice.selected = 1 end
end

function panel.refresh()
  if not installed then return end
  local followed = editor.get("followed")
  local state = actions.live.online and "Cullbridge is running" or "Cullbridge is not running"
  if followed ~= "" then state = state .. "\nfollowing " .. tail(followed) end
  set_text(status, state .. "\n" .. (editor.message or ""))
  offer_film_rolls()
  describe()
end

local function selected() return editor.ids(dt.gui.action_images) end
local function chosen() return { choice and folders[choice.selected] } end

local function shown_folder()
  local image = dt.gui.action_images[1] or #dt.collection > 0 and dt.collection[1]
  return image and image.path or nil
end

local COMMANDS = {
  { "cull selection", "rate, label and group the selected photos", function() actions:cull(selected(), false) end },
  { "cull folder", "the same for the whole folder on show", function() actions:cull_folder(shown_folder()) end },
  { "cull again", "also the selected photos that you have edited or corrected; your marks stay",
    function() actions:cull(selected(), true) end },
  { "apply sidecars", "apply the verdicts in the selected photos' sidecars", function() actions:apply(selected()) end },
  { "teach my taste", "learn from your own marks on the selected photos", function() actions:teach(selected()) end },
  { "undo cull", "take our stars, labels and groups off the selected photos", function() actions:undo(selected()) end },
  { "watch", "cull photos as they arrive in this folder", function() actions:watch(chosen(), false) end },
  { "follow live", "watch this folder, and import each new photo", function() actions:watch(chosen(), true) end },
  { "stop following", "stop importing new photos", function() actions:unfollow() end },
}

-- What a button or a shortcut does. Their callbacks must return at once.
function panel.press(name)
  for _, command in ipairs(COMMANDS) do
    if command[1] == name then dt.control.dispatch(command[3]) end
  end
end

local function in_task(command)
  return function() panel.press(command[1]) end
end

local function row(...)
  local box = dt.new_widget("box") {}
  for index, number in ipairs { ... } do
    local command = COMMANDS[number]
    box[index] = dt.new_widget("button") {
      label = command[1], tooltip = command[2], clicked_callback = in_task(command),
    }
  end
  box.orientation = "horizontal" -- set last, it gives the buttons equal widths
  return box
end

local function install()
  if about then return end
  about, status = label(""), label("")
  choice = dt.new_widget("combobox") { tooltip = "your film rolls, and the folders above them" }
  installed = true
  local other = dt.new_widget("file_chooser_button") {
    title = "choose a folder", tooltip = "another folder", is_directory = true,
    changed_callback = function(widget)
      offer(widget.value)
      choice.selected = folders[widget.value] or choice.selected
    end,
  }
  local box = dt.new_widget("box") {
    orientation = "vertical",
    row(1, 2), row(3, 4), row(5, 6),
    dt.new_widget("section_label") { label = "new photos in a folder" }, choice, other, row(7, 8), row(9),
    dt.new_widget("section_label") { label = "status" }, status,
    dt.new_widget("section_label") { label = "this photo" }, about, -- last, as its height changes under the mouse
  }
  local place = { [dt.gui.views.lighttable] = { "DT_UI_CONTAINER_PANEL_RIGHT_CENTER", 1000 } }
  dt.register_lib("cullbridge", "cullbridge", true, false, place, box, nil, nil)
end

function panel.listen(given)
  actions = given
  for _, command in ipairs(COMMANDS) do
    dt.register_event("cullbridge " .. command[1], "shortcut", in_task(command), "cullbridge: " .. command[1])
  end
  -- A panel can be added only while the lighttable is on show.
  dt.register_event("cullbridge view", "view-changed", function(_, _, view)
    if visible and view.id == "lighttable" then install() end
  end)
end

function panel.show()
  visible = true
  if installed then
    dt.gui.libs.cullbridge.visible = true
  elseif dt.gui.current_view().id == "lighttable" then
    install()
  end
end

function panel.hide()
  visible = false
  for _, command in ipairs(COMMANDS) do dt.destroy_event("cullbridge " .. command[1], "shortcut") end
  dt.destroy_event("cullbridge view", "view-changed")
  if installed then dt.gui.libs.cullbridge.visible = false end
end

return panel
