-- The menu's commands and their dialogs.
local LrApplication = import "LrApplication"
local LrBinding = import "LrBinding"
local LrDialogs = import "LrDialogs"
local LrFileUtils = import "LrFileUtils"
local LrFunctionContext = import "LrFunctionContext"
local LrHttp = import "LrHttp"
local LrPathUtils = import "LrPathUtils"
local LrPrefs = import "LrPrefs"
local LrTasks = import "LrTasks"
local LrView = import "LrView"
local Actions = require "cb_actions"
local editor = require "cb_lightroom"

local actions = Actions.new(editor)
local commands = {}
local current -- stands for the running background task

-- With nothing selected, this is the whole filmstrip.
local function targets() return LrApplication.activeCatalog():getTargetPhotos() end

local function choose_folder(title)
  local options = { title = title, canChooseFiles = false, canChooseDirectories = true }
  options.allowsMultipleSelection = false
  return (LrDialogs.runOpenPanel(options) or {})[1]
end

function commands.cull() actions:cull(targets(), false) end
function commands.cull_again() actions:cull(targets(), true) end
function commands.apply() actions:apply(targets()) end
function commands.teach() actions:teach(targets()) end

function commands.cull_folder()
  local photo = LrApplication.activeCatalog():getTargetPhoto() or targets()[1]
  actions:cull_folder(photo and LrPathUtils.parent(photo:getRawMetadata("path")))
end

function commands.undo()
  local photos = targets()
  local question = string.format("Take Cullbridge's stars, labels and flags off %d photos?", #photos)
  if LrDialogs.confirm(question, "Your own marks stay, and so do stacks.", "Undo Cull") == "ok" then
    actions:undo(photos)
  end
end

function commands.import()
  local folder = choose_folder("Import and Cull: the photos stay where they are")
  if not folder then return end
  actions:cull_folder(folder, function(progress)
    local paths = {}
    for path in LrFileUtils.recursiveFiles(folder) do paths[#paths + 1] = path end
    table.sort(paths)
    return editor.import(paths, progress)
  end)
end

function commands.select_stack()
  local catalog = LrApplication.activeCatalog()
  local photo = catalog:getTargetPhoto()
  local stack = photo and photo:getPropertyForPlugin(_PLUGIN, "stack")
  if not stack then return editor.tell("Select a photo that has been culled.", true) end
  local search = { criteria = "sdktext:" .. _PLUGIN.id .. ".stack", operation = "all", value = stack }
  local found = catalog:findPhotos { searchDesc = search } -- also those whose stack merely contains this text
  local fields = catalog:batchGetPropertyForPlugin(found, _PLUGIN.id, { "stack", "rank" })
  local masters, photos, best = editor.look(found), {}, photo -- a virtual copy inherits the fields
  for _, other in ipairs(found) do
    if masters[other] and fields[other].stack == stack then
      photos[#photos + 1] = other
      if (fields[other].rank or ""):find("^1 ") then best = other end
    end
  end
  catalog:setSelectedPhotos(best, photos)
  editor.tell("Press Ctrl+G (Cmd+G on a Mac) to stack them with the best on top.")
end

function commands.watch(_, context)
  local f, ticked, folders = LrView.osFactory(), LrBinding.makePropertyTable(context), {}
  local column = { f:static_text { title = "Photos that arrive in these folders, or below them, will be culled." } }
  for index, folder in ipairs(LrApplication.activeCatalog():getFolders()) do
    folders[index], ticked["folder" .. index] = folder:getPath(), false
    local value = LrView.bind { key = "folder" .. index, object = ticked }
    column[index + 1] = f:checkbox { title = folders[index], value = value }
  end
  local answer = LrDialogs.presentModalDialog {
    title = "Watch Folders", actionVerb = "Watch", otherVerb = "Another Folder...",
    contents = f:scrolled_view { width = 520, height = 260, f:column(column) },
  }
  local chosen = { answer == "other" and choose_folder("Watch a Folder") or nil }
  for index, folder in ipairs(answer == "cancel" and {} or folders) do
    if ticked["folder" .. index] then chosen[#chosen + 1] = folder end
  end
  if #chosen > 0 then actions:watch(chosen, false) end
end

function commands.follow()
  local followed = editor.get("followed")
  if followed ~= "" then
    local answer = LrDialogs.confirm("Following this folder", followed, "Stop Following", nil, "Another Folder...")
    if answer == "ok" then actions:unfollow() end
    if answer ~= "other" then return end
  end
  local folder = choose_folder("Follow a Live Folder: new photos are culled and imported")
  if folder then actions:watch({ folder }, true) end
end

function commands.describe(properties) properties.status = actions:describe() end
function commands.review() LrHttp.openUrlInBrowser(actions.client:ensure().page) end

function commands.launch(properties)
  actions.client:ensure()
  commands.describe(properties)
end

function commands.start()
  if current then return end
  local task, prefs = {}, LrPrefs.prefsForPlugin()
  current = task
  if prefs.start_daemon == nil then prefs.start_daemon = true end
  while current == task and not _PLUGIN.enabled do LrTasks.sleep(1) end -- the Plug-in Manager loads a disabled one too
  if current == task then actions:serve(prefs.start_daemon, function() return current == task end) end
end

return {
  -- Lightroom does not start a menu's script in a task.
  run = function(name, properties)
    LrFunctionContext.postAsyncTaskWithContext("Cullbridge", function(context)
      local ok, fault = LrTasks.pcall(commands[name], properties, context)
      if not ok then editor.tell(tostring(fault), true) end
    end)
  end,
  stop = function() current = nil end,
}
