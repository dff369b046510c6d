# Run at install time, when the prefix is known: writes the systemd units into ${unit_dir}.

foreach(daemon etlmaster etlrecv etlagent etlclean)
  set(after " etlmaster.service")
  string(JOIN "\n" confinement
    "ProtectSystem=strict" "ReadWritePaths=/var/lib/etlauto" "ProtectHome=yes" "PrivateTmp=yes" "RestrictSUIDSGID=yes"
    "SystemCallArchitectures=native" "SystemCallFilter=@system-service" "RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6")
  if(daemon STREQUAL "etlmaster")
    set(summary "scheduler")
    set(after "")
    string(JOIN "\n" confinement
      "# Jobs run in this unit. They may write where their user may, and they outlive a restart of the master."
      "ProtectSystem=full" "KillMode=process" "OOMPolicy=continue" "TasksMax=infinity")
  elseif(daemon STREQUAL "etlrecv")
    set(summary "receiver of deliveries")
  elseif(daemon STREQUAL "etlagent")
    set(summary "agent, console and alerts")
  else()
    set(summary "retention")
  endif()
  configure_file(${source_dir}/config/systemd/daemon.service.in ${unit_dir}/${daemon}.service @ONLY)
  file(INSTALL ${unit_dir}/${daemon}.service DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/systemd/system)
endforeach()
