-- "Cullbridge" in the Metadata panel's menu.
return {
  id = "cullbridge",
  title = "Cullbridge",
  items = {
    "com.adobe.filename",
    "com.adobe.rating",
    "com.adobe.colorLabels",
    "com.adobe.separator",
    "org.cullbridge.lightroom.bucket",
    "org.cullbridge.lightroom.score",
    "org.cullbridge.lightroom.rank",
    "org.cullbridge.lightroom.moments",
    { "org.cullbridge.lightroom.reasons", height_in_lines = 3 },
    "org.cullbridge.lightroom.stack",
  },
}
