local order, values, last = KEYS[1], KEYS[2], ARGV[1]
local items = {}
for i, id in ipairs(redis.call('ZRANGE', order, 0, last)) do
  items[2 * i - 1], items[2 * i] = id, redis.call('HGET', values, id) or ''
end
return items
