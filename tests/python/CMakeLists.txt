# That of CMAKE_PREFIX_PATH or the system. Not the first on PATH, which may be a version manager's.
find_program(OPDIFF_PYTHON python3 HINTS /usr/bin REQUIRED)

set(pytest_options "")
if(NOT OPDIFF_GUI)
  set(pytest_options -m "not pictures")
endif()

add_test(NAME python COMMAND "${OPDIFF_PYTHON}" -m pytest --ignore frameworks --ignore newest ${pytest_options}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME python_frameworks COMMAND "${OPDIFF_PYTHON}" run_frameworks.py frameworks ${pytest_options}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
add_test(NAME python_newest_jax COMMAND "${OPDIFF_PYTHON}" run_frameworks.py newest
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(python python_frameworks python_newest_jax PROPERTIES
  ENVIRONMENT "OPDIFF_PROGRAM=$<TARGET_FILE:opdiff>;PYTHONDONTWRITEBYTECODE=1")
set_tests_properties(python_newest_jax PROPERTIES SKIP_RETURN_CODE 77)
# The longest test, so it starts first.
set_tests_properties(python_frameworks PROPERTIES SKIP_RETURN_CODE 77 COST 1000)
