-- Reads the top-level properties of an XMP packet: simple values, and arrays of them.
local json = require "cb_json"

local xmp = { MAX_BYTES = 32 * 2 ^ 20 }

-- The limits of Cullbridge's own reader, which puts no verdict in a sidecar that is past them.
local MAX_NAMES, MAX_DEPTH = 500000, 256
local MAX_URI = 200 -- bytes; it is repeated in the name of every property
local RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
local ENTITIES = { amp = "&", lt = "<", gt = ">", quot = '"', apos = "'" }
local NAME = "[^ \t\r\n=/<>]+"
local ATTRIBUTE = "^[ \t\r\n]+(" .. NAME .. ")[ \t\r\n]*=[ \t\r\n]*([\"'])()"
local SKIPPED = { ["<!--"] = "-->", ["<![C"] = "]]>", ["<?"] = "?>" }

local function entity(name)
  local code = tonumber(name:match("^#x(%x+)$") or "", 16) or tonumber(name:match("^#(%d+)$") or "")
  return ENTITIES[name] or code and #name < 10 and code <= 0x10FFFF and json.utf8(code) or nil
end

local function unescape(text)
  return (text:gsub("&([#0-9a-zA-Z]+);", entity))
end

-- Gives the attributes, whether the element is empty, and the position after the tag; nothing if it is broken.
local function read_tag(text, at, budget)
  local attributes = {}
  while true do
    budget.names = budget.names - 1
    if budget.names < 0 then return end
    local name, quote, from = text:match(ATTRIBUTE, at)
    if not name then break end
    local to = text:find(quote, from, true)
    if not to then return end
    attributes[name], at = text:sub(from, to - 1), to + 1
  end
  local slash, after = text:match("^[ \t\r\n]*(/?)>()", at)
  return attributes, slash == "/", after
end

-- A table from namespace URI joined with name to text or a list of texts, or nil if the packet is cut or broken,
-- is past a limit, or has a DOCTYPE. Only XML's five entities and character references are expanded.
function xmp.properties(text)
  if #text > xmp.MAX_BYTES then return nil end
  local found, uris, open, at, budget = {}, {}, {}, 1, { names = MAX_NAMES }
  local function expand(name)
    local prefix, rest = name:match("^([^:]*):(.*)$")
    return (uris[prefix or ""] or "") .. (rest or name)
  end
  while true do
    local start = text:find("<", at, true)
    if not start then return nil end
    local ending = SKIPPED[text:sub(start, start + 3)] or SKIPPED[text:sub(start, start + 1)]
    local element = open[#open]
    if ending then
      budget.names = budget.names - 1
      at = budget.names >= 0 and select(2, text:find(ending, start, true))
    elseif text:sub(start + 1, start + 1) == "/" then
      if not element then return nil end
      if element.level == 0 then return found end
      if element.level == 2 then
        found[element.name] = element.items or unescape(text:sub(element.from, start - 1))
      elseif element.level == 4 and element.name == RDF .. "li" then
        local property = open[#open - 2]
        property.items = property.items or {}
        table.insert(property.items, unescape(text:sub(element.from, start - 1)))
      end
      open[#open], at = nil, start + 2
    else
      local name = text:match("^" .. NAME, start + 1)
      if not name or name:sub(1, 1) == "!" or #open >= MAX_DEPTH then return nil end
      local attributes, empty, after = read_tag(text, start + 1 + #name, budget)
      if not after then return nil end
      for key, value in pairs(attributes) do
        if key:sub(1, 5) == "xmlns" then uris[key:sub(7)] = value:sub(1, MAX_URI) end
      end
      name = expand(name)
      -- 0 is rdf:RDF, 1 a description, 2 a property, 3 an array and 4 its item.
      local level = element and element.level and element.level + 1 or name == RDF .. "RDF" and 0 or nil
      if level == 1 then
        for key, value in pairs(attributes) do found[expand(key)] = unescape(value) end
      end
      if not empty then open[#open + 1] = { name = name, level = level, from = after } end
      at = after
    end
    if not at then return nil end
  end
end

return xmp
