import { release } from "./addon.js";

export default release("1.1.0", "nginx:no-such-tag");
