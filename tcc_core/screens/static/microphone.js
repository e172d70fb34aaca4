// Opening the microphone with no processing, and finding out what the browser really granted.
const CHOSEN = "tcc-microphone";
// Browsers clean a voice up for calls, which changes the very things that are measured.
const RAW = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, channelCount: 1 };
const STAND_INS = ["default", "communications"];

export function choose(deviceId) {
  localStorage.setItem(CHOSEN, deviceId);
}

async function inputs() {
  const devices = await navigator.mediaDevices.enumerateDevices();
  return devices.filter((device) => device.kind === "audioinput" && !STAND_INS.includes(device.deviceId));
}

// Throws if it is refused, or there is none. One that was chosen and has been unplugged gives way to the default.
export async function open() {
  const chosen = (await inputs()).find((device) => device.deviceId && device.deviceId === localStorage.getItem(CHOSEN));
  const audio = chosen ? { ...RAW, deviceId: { exact: chosen.deviceId } } : RAW;
  const stream = await navigator.mediaDevices.getUserMedia({ audio });
  const [track] = stream.getAudioTracks(), settings = track.getSettings(), devices = await inputs();
  // Chromium names its stand-in for a device after the device, with a word before it.
  const device = devices.find((each) => each.deviceId === settings.deviceId)
    ?? devices.find((each) => each.groupId === settings.groupId && track.label.endsWith(each.label));
  const granted = {
    label: device?.label || track.label,
    browser: navigator.userAgent,
    sample_rate_hz: settings.sampleRate,
    channels: settings.channelCount,
    automatic_gain: settings.autoGainControl,
    echo_cancellation: settings.echoCancellation === undefined ? undefined : Boolean(settings.echoCancellation),
    noise_suppression: settings.noiseSuppression,
  };
  return { stream, track, granted, devices, device };
}
