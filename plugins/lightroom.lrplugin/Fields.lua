-- A catalog never loses a field, and one that changes needs a higher version of its own.
local function shown(id, title, browsable)
  return { id = id, title = title, dataType = "string", readOnly = true, searchable = true, browsable = browsable }
end

return {
  schemaVersion = 2,
  metadataFieldsForPhotos = {
    shown("bucket", "Cull Verdict", true),
    shown("score", "Cull Score", true),
    shown("reasons", "Cull Reasons", false),
    shown("moments", "Cull Moments", true),
    shown("stack", "Cull Stack", true),
    shown("rank", "Rank in Stack", true),
    { id = "memory", dataType = "string" }, -- whose each mark is; without a title, Lightroom does not show it
  },
}
