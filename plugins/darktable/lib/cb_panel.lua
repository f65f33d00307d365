-- The lighttable panel and the shortcuts.
local dt = require "darktable"
local Actions = require "cb_actions"
local collection = require "cb_collection"
local editor = require "cb_darktable"
local files = require "cb_files"
local json = require "cb_json"
local lists = require "cb_lists"
local memory = require "cb_memory"
local window = require "cb_window"

local widgets = {} -- they cannot be made before the window runs
local panel = { widgets = widgets }

local AS_BEFORE = "as before"
local MAX_FOLDERS, ROUNDS_AN_OFFER = 30, 5
local WIDTH = 36 -- characters; darktable's labels do not wrap

local actions, installed, visible, pointed
local last, roll, moments_state -- the culled image that was last pointed at, its folder, and whose moments are listed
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
  window.stop_if_closing()
  if texts[widget] ~= text then widget.label, texts[widget] = text, text end
end

local function summary(verdict)
  if not verdict then return "not culled" end
  local place = verdict.size > 1 and string.format(", %d of %d in its stack", verdict.rank, verdict.size) or ""
  local moments = verdict.moments and "moments: " .. table.concat(verdict.moments, ", ") or ""
  return string.format("%s, score %s%s\n%s\n%s", verdict.bucket, verdict.score, place, verdict.reasons, moments)
end

-- Gives a combobox these entries, and keeps its choice if that is among them.
local function fill(box, entries)
  local text = table.concat(entries, "\n")
  if texts[box] == text then return end
  window.stop_if_closing()
  local chosen = box.value
  texts[box] = text
  for index = #box, 1, -1 do box[index] = nil end
  for index, entry in ipairs(entries) do box[index] = entry end
  box.selected = math.min(#entries, 1)
  for index, entry in ipairs(entries) do
    if entry == chosen then box.selected = index end
  end
end

local function offer_moments()
  local state = (roll or "") .. memory.moment_changes
  if not roll or state == moments_state then return end
  local names = lists.keys(memory.moments(roll))
  table.sort(names)
  moments_state = state
  fill(widgets.moment, names)
end

local function describe()
  local id = pointed or editor.first_of()
  local file = id and files.get(id)
  local verdict = file and (json.decode(memory.get(file).text) or {}).verdict
  if verdict then roll, last = file.folder, id end
  set_text(widgets.about, file and file.name .. "\n" .. summary(verdict) or "point at a photo to see its verdict")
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
  if not folder or folder == "" or folders[folder] then return end
  window.stop_if_closing()
  folders[#folders + 1], folders[folder] = folder, #folders + 1
  widgets.folder[#folders] = tail(folder)
end

function panel.choose(folder)
  offer(folder)
  widgets.folder.selected = folders[folder] or widgets.folder.selected
end

local function offer_film_rolls()
  if #dt.films == film_count then return end
  film_count = #dt.films
  for index = film_count, math.max(1, film_count - MAX_FOLDERS), -1 do
    local path = dt.films[index].path
    offer(path)
    offer(path:match("^(.*)[/\\]"))
  end
  if widgets.folder.selected == 0 then panel.choose(folders[1]) end
end

-- The profiles, and the folders that were culled elsewhere. One with nothing imported yet, as after copying cards on
-- the review page, is the likely next.
local function offer_what_the_daemon_has()
  local profiles = actions.live.online and actions.live.rounds % ROUNDS_AN_OFFER == 1 and actions:profiles()
  if not profiles then return end
  fill(widgets.profile, { AS_BEFORE, table.unpack(profiles) })
  local _, reply = actions.client:try("folders")
  for _, folder in ipairs(reply and reply.folders or {}) do
    local path = actions.client:localise(folder.path)
    if not folders[path] then panel.choose(path) end
  end
end

function panel.refresh()
  if not installed then return end
  local followed = editor.get("followed")
  local state = actions.live.online and "Cullbridge is running" or "Cullbridge is not running"
  if followed ~= "" then state = state .. "\nfollowing " .. tail(followed) end
  set_text(widgets.status, state .. "\n" .. (editor.message or ""))
  offer_film_rolls()
  offer_what_the_daemon_has()
  describe()
  if not collection.is_aside() then offer_moments() end
end

local function selected() return editor.ids(dt.gui.action_images) end
local function chosen() return installed and folders[widgets.folder.selected] or nil end

local function photo_on_show()
  return pointed or editor.first_of(selected()) or #dt.collection > 0 and dt.collection[1].id or last
end

local function cull_folder(folder, import)
  local profile = installed and widgets.profile.selected > 1 and widgets.profile.value or ""
  local choices = { keep = installed and widgets.keep.text or "", profile = profile, import = import }
  if not actions:cull_folder(folder, choices) or choices.keep == "" then return end
  window.stop_if_closing()
  widgets.keep.text = "" -- the shoot remembers it, and the next shoot must not get it
end

local function cull_shown_folder()
  local id = photo_on_show()
  cull_folder(id and (files.get(id) or {}).folder)
end

local function import()
  cull_folder(chosen(), Actions.IMPORTS[installed and widgets.import.selected or 1].buckets)
end

local function show_moment()
  local name = roll and widgets.moment.value
  local ids = name and memory.moments(roll)[name]
  if ids then return editor.show(name, ids) end
  editor.tell("Point at a culled photo, then choose one of its film roll's moments.")
end

local COMMANDS = {
  { "cull selection", "rate, label and group the selected photos", function() actions:cull(selected(), false) end },
  { "cull folder", "the same for the whole folder on show, with the number and profile above", cull_shown_folder },
  { "cull again", "also the selected photos that you have edited or corrected; your marks stay",
    function() actions:cull(selected(), true) end },
  { "apply sidecars", "apply the verdicts of an earlier cull", function() actions:apply(selected()) end },
  { "teach my taste", "learn from your own marks on the selected photos", function() actions:teach(selected()) end },
  { "undo cull", "take our stars, labels and groups off the selected photos", function() actions:undo(selected()) end },
  { "review page", "open the review page at the selected photo", function() actions:review(photo_on_show()) end },
  { "add names", "tag the selected photos with the names that you gave on the review page; exports carry these tags",
    function() actions:name_people(selected()) end },
  { "cull and import", "cull this folder with the number and profile above, and import those photos", import },
  { "watch", "cull photos as they arrive in this folder", function() actions:watch({ chosen() }, false) end },
  { "follow live", "watch this folder, and import each new photo", function() actions:watch({ chosen() }, true) end },
  { "stop following", "stop importing new photos", function() actions:unfollow() end },
  { "find", "show the photos of this shoot that match the words",
    function() actions:find(photo_on_show(), installed and widgets.words.text or "") end },
  { "show moment", "show the photos of this moment, without the rejects", show_moment },
  { "show all", "go back to the photos that were on show before", collection.leave_filter },
}

for _, command in ipairs(COMMANDS) do COMMANDS[command[1]] = command end

-- What a button or a shortcut does. Their callbacks must return at once.
function panel.press(name) dt.control.dispatch(COMMANDS[name][3]) end

local function in_task(name)
  return function() panel.press(name) end
end

-- Buttons, given by name, and other widgets.
local function row(...)
  local box = dt.new_widget("box") {}
  for index, part in ipairs { ... } do
    box[index] = not COMMANDS[part] and part
      or dt.new_widget("button") { label = part, tooltip = COMMANDS[part][2], clicked_callback = in_task(part) }
  end
  box.orientation = "horizontal" -- set last, it makes them fill the row
  return box
end

local function section(title)
  return dt.new_widget("section_label") { label = title }
end

local function install()
  if widgets.about then return end
  widgets.about, widgets.status = label(""), label("")
  widgets.keep = dt.new_widget("entry") {
    placeholder = AS_BEFORE, tooltip = "a number of photos, a share such as 20%, or auto for every good photo",
  }
  widgets.profile = dt.new_widget("combobox") { label = "profile", tooltip = "whose taste to cull by", AS_BEFORE }
  widgets.folder = dt.new_widget("combobox") { label = "folder", tooltip = "your film rolls and culled folders" }
  widgets.import = dt.new_widget("combobox") { label = "import" }
  for index, choice in ipairs(Actions.IMPORTS) do widgets.import[index] = choice.title end
  widgets.import.selected, widgets.profile.selected = 1, 1
  widgets.words = dt.new_widget("entry") { placeholder = "cutting the cake", tooltip = "what to find, in English" }
  widgets.moment = dt.new_widget("combobox") { label = "moment", tooltip = "in the film roll that you last pointed at" }
  local other = dt.new_widget("file_chooser_button") {
    title = "choose a folder", is_directory = true,
    changed_callback = function(widget) panel.choose(widget.value) end,
  }
  local box = dt.new_widget("box") {
    orientation = "vertical",
    row(label("number to keep "), widgets.keep), widgets.profile,
    section("new photos"), widgets.folder, row(label("another folder "), other), widgets.import,
    row("cull and import", "watch"), row("follow live", "stop following"),
    section("photos in the library"), row("cull selection", "cull folder"), row("cull again", "apply sidecars"),
    row("teach my taste", "undo cull"), row("review page", "add names"),
    section("this shoot"), row(widgets.words, "find"), widgets.moment, row("show moment", "show all"),
    section("this photo"), widgets.about, -- no button is below it, as its height changes under the mouse
    section("status"), widgets.status,
  }
  installed = true
  local place = { [dt.gui.views.lighttable] = { "DT_UI_CONTAINER_PANEL_RIGHT_CENTER", 1000 } }
  dt.register_lib("cullbridge", "cullbridge", true, false, place, box, nil, nil)
end

function panel.listen(given)
  actions, panel.actions = given, given
  for _, command in ipairs(COMMANDS) do
    dt.register_event("cullbridge " .. command[1], "shortcut", in_task(command[1]), "cullbridge: " .. command[1])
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
