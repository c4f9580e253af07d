local key, old, value, ttl = KEYS[1], unpack(ARGV)
local found = redis.call('GET', key) or ''
if found == old and value == '' then
  redis.call('DEL', key)
elseif found == old then
  redis.call('SET', key, value, 'PX', ttl)
end
return found
