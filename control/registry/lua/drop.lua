local order, values = KEYS[1], KEYS[2]
for _, id in ipairs(ARGV) do
  redis.call('ZREM', order, id)
  redis.call('HDEL', values, id)
end
return 0
