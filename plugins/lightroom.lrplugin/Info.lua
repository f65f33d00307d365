local function item(title, file, enabled_when)
  return { title = title, file = file, enabledWhen = enabled_when }
end

return {
  LrSdkVersion = 13.0,
  LrSdkMinimumVersion = 6.0,
  LrToolkitIdentifier = "org.cullbridge.lightroom",
  LrPluginName = "Cullbridge",
  VERSION = { major = 0, minor = 3, revision = 1 },
  LrInitPlugin = "Start.lua",
  LrForceInitPlugin = true,
  LrShutdownPlugin = "Stop.lua",
  LrDisablePlugin = "Stop.lua",
  LrEnablePlugin = "Start.lua",
  LrPluginInfoProvider = "Manager.lua",
  LrMetadataProvider = "Fields.lua",
  LrMetadataTagsetFactory = "Tagset.lua",
  LrLibraryMenuItems = {
    item("Import and Cull...", "MenuImport.lua"),
    item("Cull Selection", "MenuCull.lua", "photosAvailable"),
    item("Cull Folder...", "MenuCullFolder.lua", "photosAvailable"),
    item("Cull Selection Again, Edited Photos Too", "MenuCullAgain.lua", "photosAvailable"),
    item("Apply Verdicts from Sidecars", "MenuApply.lua", "photosAvailable"),
    item("Open Review Page", "MenuReview.lua"),
    item("Find in This Shoot...", "MenuFind.lua", "photosAvailable"),
    item("Add People's Names...", "MenuNames.lua", "photosAvailable"),
    item("Select This Photo's Stack", "MenuStack.lua", "photosSelected"),
    item("Teach My Taste from Selection", "MenuTeach.lua", "photosAvailable"),
    item("Undo Cull...", "MenuUndo.lua", "photosAvailable"),
    item("Watch Folders...", "MenuWatch.lua"),
    item("Follow a Live Folder...", "MenuFollow.lua"),
  },
}
