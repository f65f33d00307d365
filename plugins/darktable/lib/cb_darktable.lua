-- darktable's library, as cb_catalog expects an editor. A photo is an image's id.
local dt = require "darktable"
local collapsed = require "cb_collapsed"
local collection = require "cb_collection"
local config = require "cb_config"
local files = require "cb_files"
local groups = require "cb_groups"
local lists = require "cb_lists"
local Live = require "cb_live"
local mailbox = require "cb_mailbox"
local marks = require "cb_marks"
local memory = require "cb_memory"
local notes = require "cb_notes"
local paths = require "cb_paths"
local window = require "cb_window"

local editor = {
  name = "darktable",
  version = dt.configuration.version,
  batch = 250,
  blank = { stars = dt.preferences.read("darktable", "ui_last/import_initial_rating", "integer"), label = "" },
  read = mailbox.read,
  request = mailbox.request,
  execute = dt.control.execute,
  pcall = pcall,
  show_folder = collection.show_folder,
}

local noticed, stale_stacks, films = {}, {}, {}
local selected -- ids; nil when they have to be asked for again

function editor.sleep(seconds) dt.control.sleep(math.floor(seconds * 1000)) end
function editor.get(key) return dt.preferences.read("cullbridge", key, "string") end
function editor.set(key, text) dt.preferences.write("cullbridge", key, "string", text) end

function editor.tell(text)
  editor.message = text
  dt.print(text:match("[^\n]*"))
end

function editor.progress(title)
  local cancelled = false
  editor.message = nil
  local job = dt.gui.create_job("Cullbridge: " .. title:lower(), true, function() cancelled = true end)
  return {
    update = function(done, total) job.percent = total > 0 and math.min(done / total, 1) or 0 end,
    cancelled = function() return cancelled or dt.control.ending end,
    finish = function() job.valid = false end,
  }
end

function editor.ids(images)
  local ids = {}
  for index, image in ipairs(images) do ids[index] = files.id(image) end
  return ids
end

-- Keeps a film roll's list current, or each new photo would have the whole roll read again.
local function enrol(file)
  local film = films[file.folder]
  if film and not film.ids[file.path] then film.ids[file.path], film.count = file.id, film.count + 1 end
end

-- An image to look at on the next round.
function editor.notice(image) noticed[#noticed + 1] = files.id(image) end

-- It must not inherit the memory of a removed image. Gives its id.
function editor.welcome(image)
  local file = files.get(files.id(image))
  if not file then return nil end
  local text = editor.blank.stars ~= 0 and image.rating == 0 and '{"unrated":true}' or "" -- as from a camera's 0
  if memory.get(file).text ~= text then memory.put(file, "", "", text) end
  enrol(file)
  editor.notice(image)
  return file.id
end

function editor.selection_changed()
  selected = nil
  collapsed.selection_changed()
end

-- Listing a large selection is costly, so it is listed only when it has changed.
function editor.in_view()
  local at_hand, on_show = noticed, {}
  noticed = {}
  collapsed.next_round()
  if not selected or #selected <= Live.MAX_AT_HAND then
    selected = editor.ids(dt.gui.action_images)
    local list = #selected <= Live.MAX_AT_HAND and at_hand or #selected <= Live.MAX_ON_SHOW and on_show or {}
    table.move(selected, 1, #selected, #list + 1, list)
  end
  return at_hand, on_show
end

-- The photo that stands for these, or for the selection. A selected group also lists the photos that it hides.
function editor.first_of(ids)
  ids = ids or selected or {}
  local file = ids[1] and files.get(ids[1])
  local leader = file and files.group(file).leader.id
  return lists.has(ids, leader) and leader or ids[1]
end

function editor.look(ids)
  local sights = {}
  for count, id in ipairs(ids) do
    local file = files.get(id)
    sights[id] = file and not file.is_duplicate and { path = file.path, marks = marks.of(file.image) } or nil
    if count % 500 == 0 then dt.control.sleep(0) end
  end
  return sights
end

function editor.recall(ids)
  local texts = {}
  for _, id in ipairs(ids) do
    local file = files.get(id)
    texts[id] = file and memory.get(file).text
  end
  return texts
end

-- A RAW and its JPEG are always taken together, or grouping one would part them.
function editor.prepare(ids)
  local put_back = collapsed.take_back(ids)
  for id in pairs(put_back) do ids[#ids + 1] = id end
  return files.with_twins(ids), put_back
end

-- Each change is {id, name of a tag, whether to attach it}.
local function change_tags(changes)
  window.each(changes, function(change)
    local image, tag = dt.database.get_image(change[1]), (change[3] and dt.tags.create or dt.tags.find)(change[2])
    if image and tag then (change[3] and dt.tags.attach or dt.tags.detach)(tag, image) end
  end, function(done) collection.expect(#changes - done) end)
end

function editor.add_keywords(by_id)
  local changes = {}
  for id, keywords in pairs(by_id) do
    for _, twin in ipairs(files.with_twins { id }) do
      for _, keyword in ipairs(keywords) do changes[#changes + 1] = { twin, keyword, true } end
    end
  end
  change_tags(changes)
end

-- Tags are slow to attach, so each is made only when it is asked for.
function editor.show(name, ids)
  local tag, wanted, changes = dt.tags.create(collection.TAGS .. name:lower()), {}, {}
  for _, id in ipairs(files.with_twins(ids)) do wanted[id] = true end
  for _, id in ipairs(editor.ids(dt.tags.get_tagged_images(tag))) do
    if not wanted[id] then changes[#changes + 1] = { id, tag.name, false } end
    wanted[id] = nil
  end
  for id in pairs(wanted) do changes[#changes + 1] = { id, tag.name, true } end
  change_tags(changes)
  collection.filter(tag.name)
end

local function remember(item)
  local file, verdict = files.get(item.photo), item.records.verdict
  if not file then return end
  local entry = memory.get(file)
  local stack = verdict and verdict.stack:gsub("[\t\r\n]", " ") or entry.stack
  stale_stacks[entry.stack], stale_stacks[stack] = true, true
  memory.put(file, stack, entry.leader, item.memory)
end

function editor.commit(items)
  local tags = {}
  for _, item in ipairs(items) do
    for _, keyword in ipairs(item.add) do tags[#tags + 1] = { item.photo, keyword, true } end
    for _, keyword in ipairs(item.remove) do tags[#tags + 1] = { item.photo, keyword, false } end
  end
  notes.around(items, function()
    change_tags(tags)
    marks.write(items, remember)
  end)
end

function editor.arrange()
  stale_stacks[""] = nil
  local stack_ids = lists.keys(stale_stacks)
  stale_stacks = {}
  groups.arrange(stack_ids)
  files.next_pass()
end

-- The ids of a film roll's images by path. dt.database.import would find one too, but reloads its sidecar.
local function ids_in(film)
  local folder, count = film.path, #film
  if not films[folder] or films[folder].count ~= count then
    local ids, file = {}, nil
    for index = 1, count do
      -- darktable counts from the roll's start for each index, but the next id is usually the next image.
      file = file and files.get(file.id + 1)
      if not (file and file.folder == folder) then file = film[index] and files.of(film[index]) end
      if file and not file.is_duplicate then ids[file.path] = file.id end
      if index % 200 == 0 then dt.control.sleep(0) end
    end
    films[folder] = { count = count, ids = ids }
  end
  return films[folder].ids
end

function editor.find(wanted)
  local found, rolls, ids = {}, {}, {}
  for _, film in ipairs(#wanted > 0 and dt.films or {}) do rolls[film.path] = film end
  for _, path in ipairs(wanted) do
    local folder = paths.folder(path)
    ids[folder] = ids[folder] or rolls[folder] and ids_in(rolls[folder]) or {}
    found[path] = ids[folder][path]
  end
  return found
end

function editor.within(folder)
  local ids = {}
  for _, film in ipairs(dt.films) do
    if paths.is_within(film.path .. "/", folder) then
      films[film.path] = nil
      for _, id in pairs(ids_in(film)) do ids[#ids + 1] = id end
    end
  end
  table.sort(ids)
  return ids
end

-- Elsewhere darktable follows links, as the daemon does. On Windows it keeps a drive's letter, or a share's name.
function editor.roots(chosen)
  if not config.windows then return {} end
  for _, film in ipairs(dt.films) do
    local share = film.path:match("^\\\\[^\\]+\\[^\\]+")
    if share and not lists.has(chosen, share) then chosen[#chosen + 1] = share end
  end
  return chosen
end

function editor.import(wanted, progress)
  local ids = {}
  window.each(wanted, function(path)
    local ok, image = pcall(dt.database.import, path) -- it may have gone, or be of a kind that darktable cannot read
    if ok then
      ids[#ids + 1] = files.id(image)
      enrol(files.of(image))
    end
  end, function(done)
    collection.expect(#wanted - done)
    if progress then progress.update(done, #wanted) end
    return not (progress and progress.cancelled())
  end)
  return ids
end

function editor.open(url)
  local before, after = config.browse:match("^(.*)<url>(.*)$")
  assert(url:find("^http://127%.0%.0%.1:[0-9A-Za-z/#=&_-]*$"), "Cullbridge gave an address that is not its own.")
  dt.control.dispatch(dt.control.execute, before .. url .. after)
end

return editor
