-- The menu's commands and their dialogs.
local LrApplication = import "LrApplication"
local LrBinding = import "LrBinding"
local LrDialogs = import "LrDialogs"
local LrFunctionContext = import "LrFunctionContext"
local LrPathUtils = import "LrPathUtils"
local LrPrefs = import "LrPrefs"
local LrTasks = import "LrTasks"
local LrView = import "LrView"
local Actions = require "cb_actions"
local editor = require "cb_lightroom"
local selecting = require "cb_selecting"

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

local function target() return LrApplication.activeCatalog():getTargetPhoto() or targets()[1] end

local function is_accepted(title, contents, verb)
  return LrDialogs.presentModalDialog { title = title, contents = contents, actionVerb = verb } == "ok"
end

-- The choices for a folder's cull, or nil if the photographer cancels.
local function ask_how(title, context, importing)
  actions.client:ensure()
  local f, answers, prefs = LrView.osFactory(), LrBinding.makePropertyTable(context), LrPrefs.prefsForPlugin()
  local profiles, imports = { { title = "As before", value = "" } }, {}
  for index, name in ipairs(actions:profiles() or {}) do profiles[index + 1] = { title = name, value = name } end
  for index, choice in ipairs(Actions.IMPORTS) do imports[index] = { title = choice.title, value = index } end
  answers.keep, answers.profile, answers.import = "", "", prefs.import or #imports
  local function bound(key) return LrView.bind { key = key, object = answers } end
  local function row(name, ...) return f:row { f:static_text { title = name, width_in_chars = 12 }, ... } end
  local contents = f:column {
    spacing = 8,
    row("Number to keep", f:edit_field { value = bound("keep"), immediate = true, width_in_chars = 8 },
      f:static_text { title = "such as 400, 20% or auto; empty goes on as before" }),
    row("Profile", f:popup_menu { value = bound("profile"), items = profiles }),
    importing and row("Import", f:popup_menu { value = bound("import"), items = imports }) or nil,
  }
  if not is_accepted(title, contents, "Cull") then return nil end
  prefs.import = answers.import
  local buckets = importing and Actions.IMPORTS[answers.import].buckets
  return { keep = answers.keep or "", profile = answers.profile, import = buckets }
end

function commands.cull_folder(_, context)
  local photo = target()
  local choices = ask_how("Cull Folder", context)
  if choices then actions:cull_folder(photo and LrPathUtils.parent(photo:getRawMetadata("path")), choices) end
end

function commands.find(_, context)
  local f, answers = LrView.osFactory(), LrBinding.makePropertyTable(context)
  local words = LrView.bind { key = "words", object = answers }
  local contents = f:column {
    f:static_text { title = 'Say in English what the photos show, such as "cutting the cake".' },
    f:edit_field { value = words, immediate = true, width_in_chars = 40 },
  }
  if is_accepted("Find in This Shoot", contents, "Find") then actions:find(target(), answers.words or "") end
end

function commands.name_people()
  local photos = targets()
  local question = string.format("Add the names from the review page to %d photos, as keywords?", #photos)
  if LrDialogs.confirm(question, "Lightroom puts these keywords in your exports.", "Add Names") == "ok" then
    actions:name_people(photos)
  end
end

function commands.undo()
  local photos = targets()
  local question = string.format("Take Cullbridge's stars, labels and flags off %d photos?", #photos)
  if LrDialogs.confirm(question, "Your own marks stay, and so do stacks.", "Undo Cull") == "ok" then
    actions:undo(photos)
  end
end

function commands.import(_, context)
  local folder = choose_folder("Import and Cull: the photos stay where they are")
  local choices = folder and ask_how("Import and Cull", context, true)
  if choices then actions:cull_folder(folder, choices) end
end

function commands.select_stack() selecting.stack(editor) end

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
function commands.review() actions:review(target()) end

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
