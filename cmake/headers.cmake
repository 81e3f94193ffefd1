# Copies the libraries' headers below `destination`/natgrad, and makes them include each other by
# those paths. As they stand they would meet a user's own base/, core/ or client/.
function(natgrad_stage_headers source destination)
  file(REMOVE_RECURSE ${destination})
  file(GLOB_RECURSE headers RELATIVE ${source}
    ${source}/base/*.h ${source}/core/*.h ${source}/client/cpp/*.h)
  # The client's private headers.
  list(REMOVE_ITEM headers client/cpp/channel.h client/cpp/connection.h client/cpp/field_path.h
    client/cpp/json_writer.h client/cpp/lease_keeper.h client/cpp/tickets.h)
  foreach(header ${headers})
    file(READ ${source}/${header} text)
    string(REGEX REPLACE "#include \"(base|core|client)/(cpp/)?" "#include \"natgrad/\\1/"
      text "${text}")
    string(REGEX REPLACE "^client/cpp/" "client/" header ${header})
    file(WRITE ${destination}/natgrad/${header} "${text}")
  endforeach()
endfunction()
