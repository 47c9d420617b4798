# Puts the style sheet and each script into the page, in place of the tag that names it.
function(fieldstep_embed_page output)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/page)
  file(READ ${folder}/replay.html page)
  string(REGEX MATCHALL "[a-z_]+\\.(css|js)" names "${page}")
  foreach(name IN LISTS names)
    file(READ ${folder}/${name} text)
    string(REPLACE "<link rel=\"stylesheet\" href=\"${name}\">" "<style>\n${text}</style>"
      page "${page}")
    string(REPLACE "<script src=\"${name}\">" "<script>\n${text}" page "${page}")
  endforeach()
  list(TRANSFORM names PREPEND ${folder}/)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/replay.html ${names})

  string(FIND "${page}" "</body>" end_of_body REVERSE)
  string(SUBSTRING "${page}" 0 ${end_of_body} before_data)
  string(SUBSTRING "${page}" ${end_of_body} -1 after_data)
  # A compiler need take no literal of over 65,536 characters.
  string(REPLACE "</script>" "</script>)page\",\n  R\"page(" before_data "${before_data}")
  configure_file(page_text.cpp.in ${output} @ONLY)
endfunction()

fieldstep_embed_page(${CMAKE_CURRENT_BINARY_DIR}/page_text.cpp)
target_sources(fieldstep_cli PRIVATE
  arrows.cpp
  field_sketches.cpp
  frame.cpp
  framing.cpp
  joint_marks.cpp
  packing.cpp
  replay_recorder.cpp
  scenery.cpp
  selection.cpp
  soft_crowd.cpp
  solid_models.cpp
  thinning.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page_text.cpp)
