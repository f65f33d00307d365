-- Lightroom's cooperative tasks. Calls that yield there really yield here, so they fail inside a plain pcall too.
local host = ...
local tasks = { queue = {}, faults = {}, naps = 0 } -- a nap lasts a second or more

function tasks.start(work)
  table.insert(tasks.queue, { thread = coroutine.create(work), wake = 0 })
  return tasks.queue[#tasks.queue]
end

function tasks.pause(seconds)
  assert(coroutine.running(), "this call needs a task")
  coroutine.yield(seconds or 0)
end

local function pack(...) return { n = select("#", ...), ... } end

function tasks.pcall(work, ...)
  local arguments = pack(...)
  local thread = coroutine.create(function() return work(unpack(arguments, 1, arguments.n)) end)
  while true do
    local results = pack(coroutine.resume(thread))
    if coroutine.status(thread) == "dead" then return unpack(results, 1, results.n) end
    tasks.pause(results[2])
  end
end

-- Gives each task that is due one turn. Gives whether any ran.
function tasks.step()
  local ran = false
  for _, task in ipairs { unpack(tasks.queue) } do
    if task.wake <= host.now() then
      tasks.current, ran = task, true
      local ok, result = coroutine.resume(task.thread)
      if not ok then table.insert(tasks.faults, debug.traceback(task.thread, result)) end
      task.done = coroutine.status(task.thread) == "dead"
      local seconds = tonumber(result) or 0
      task.wake, tasks.naps = host.now() + seconds, tasks.naps + (seconds >= 1 and 1 or 0)
    end
  end
  tasks.current = nil
  for index = #tasks.queue, 1, -1 do
    if tasks.queue[index].done then table.remove(tasks.queue, index) end
  end
  return ran
end

return tasks
